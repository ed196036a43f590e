package studio

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/author/restructure"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/usage"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
)

func (s *studio) planRoutes() routes {
	return routes{
		"POST /studio/api/agents/{agent}/rename":  s.planRename,
		"POST /studio/api/agents/{agent}/removal": s.planRemoval,
	}
}

// A plan is a change of structure and all that it would bring about. The page saves its edits as it saves any.
type plan struct {
	Edits []restructure.Edit `json:"edits"`
	// Rules are the claims that go.
	Rules []string `json:"rules,omitempty"`
	// Unreachable are the ids of the nodes that lose their last way in.
	Unreachable []string `json:"unreachable,omitempty"`
	// Unset are the variables that are still read, and that no node sets any more.
	Unset []string `json:"unset,omitempty"`
	// ReadsNames says that the flow reads a variable which holds a node's name.
	ReadsNames bool             `json:"readsNames,omitempty"`
	Scenarios  []scenarioEffect `json:"scenarios,omitempty"`
}

// A scenarioEffect is a scenario that plays through now, and would no longer match.
type scenarioEffect struct {
	File string `json:"file"`
	// GoldenOnly says that it still plays through, so that accepting its new golden mends it.
	GoldenOnly bool `json:"goldenOnly"`
}

func (s *studio) planRename(w http.ResponseWriter, r *http.Request) (any, error) {
	var request struct {
		Version string `json:"version"`
		Node    string `json:"node"`
		ID      string `json:"id"`
		Name    string `json:"name"`
	}
	if err := api.Read(w, r, &request); err != nil {
		return nil, err
	}
	return s.planAt(r, request.Version, request.Node, func(f *restructure.Flow, node *graph.Node) (plan, error) {
		edits, err := f.Rename(node, strings.TrimSpace(request.ID), strings.TrimSpace(request.Name))
		readsNames := slices.ContainsFunc(namesRead(f.Graph), usage.NamesPlace)
		return plan{Edits: edits, ReadsNames: readsNames}, err
	})
}

// planRemoval is for a node or, given its key, for one of the node's edges.
func (s *studio) planRemoval(w http.ResponseWriter, r *http.Request) (any, error) {
	var request struct {
		Version string `json:"version"`
		Node    string `json:"node"`
		Edge    string `json:"edge"`
	}
	if err := api.Read(w, r, &request); err != nil {
		return nil, err
	}
	return s.planAt(r, request.Version, request.Node, func(f *restructure.Flow, node *graph.Node) (plan, error) {
		if request.Edge == "" {
			removal, err := f.Remove(node)
			return plan{Edits: removal.Edits, Rules: removal.Rules}, err
		}
		edits, err := f.Unlink(node, request.Edge)
		return plan{Edits: edits}, err
	})
}

func (s *studio) planAt(r *http.Request, version, nodeID string, draft func(*restructure.Flow, *graph.Node) (plan, error)) (any, error) {
	now, err := s.snapshotOf(r)
	if err != nil {
		return nil, err
	}
	if now.version != version {
		return nil, errChangedOnDisk
	}
	m := s.maskOf(now)
	f := structureOf(now, m)
	if f == nil || f.Graph.ByID[nodeID] == nil {
		return nil, notFound("there is no node %.100q", nodeID)
	}
	planned, err := draft(f, f.Graph.ByID[nodeID])
	if err != nil {
		return nil, refused("%v", err)
	}
	for i, claim := range planned.Rules {
		planned.Rules[i] = m.marks.Replace(claim)
	}
	request := changeRequest{Version: version}
	for _, change := range planned.Edits {
		wanted := edit{Path: change.Path}
		if change.Value != nil {
			wanted.Value = change.Value.JSON()
		}
		request.Edits = append(request.Edits, wanted)
	}
	p, err := s.propose(r, request)
	if err != nil || p.before.flow == nil || p.after.flow == nil {
		return planned, err
	}
	planned.Unreachable = newlyUnreachable(p.before.flow, p.after.flow)
	planned.Unset = newlyUnset(graph.Of(p.before.flow), graph.Of(p.after.flow))
	planned.Scenarios, err = s.scenariosChangedBy(r.Context(), p)
	return planned, err
}

func newlyUnreachable(before, after *flow.Flow) []string {
	unreachable := func(f *flow.Flow) (ids []string) {
		for _, problem := range f.Warnings() {
			if problem.Code == "unreachable" {
				ids = append(ids, problem.Node)
			}
		}
		return ids
	}
	// A renamed node is new to the flow, not newly cut off.
	return slices.DeleteFunc(added(unreachable(before), unreachable(after)), func(id string) bool { return graph.Of(before).ByID[id] == nil })
}

func newlyUnset(before, after *graph.Graph) []string {
	written := func(g *graph.Graph) (names []string) {
		for _, node := range g.Nodes {
			names = append(names, usage.Writes(node)...)
		}
		return names
	}
	was, still := written(before), written(after)
	known := usage.KnownIn(before, usage.Reads(before))
	var unset []string
	for _, read := range namesRead(after) {
		if name := known.Behind(read); slices.Contains(was, name) && !slices.Contains(still, name) {
			unset = append(unset, name)
		}
	}
	slices.Sort(unset)
	return slices.Compact(unset)
}

func namesRead(g *graph.Graph) (names []string) {
	if g.Agent == nil { // a sketch
		return nil
	}
	for _, read := range usage.Reads(g) {
		names = append(names, read.Name)
	}
	return names
}

// scenariosChangedBy plays each of the agent's scenarios on both versions.
func (s *studio) scenariosChangedBy(ctx context.Context, p proposal) (effects []scenarioEffect, err error) {
	paths, err := s.scenariosOf(p.before.agent)
	for _, path := range paths {
		script, unreadable := scenario.Load(path)
		if unreadable != nil {
			continue // it fails either way
		}
		before := scenario.Play(ctx, p.before.flow, script, scenario.Options{})
		if before.Err() != nil {
			continue
		}
		after := scenario.Play(ctx, p.after.flow, script, scenario.Options{})
		changes, _ := golden.Compare(golden.Render(p.before.flow, before.Events), golden.Render(p.after.flow, after.Events)) // neither is newer
		if after.Err() != nil || changes != "" {
			effects = append(effects, scenarioEffect{s.shownPath(path), after.Err() == nil})
		}
	}
	return effects, err
}
