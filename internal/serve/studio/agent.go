package studio

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/author/rewrite"
	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/api"
)

func (s *studio) agentRoutes() routes {
	return routes{
		"GET /studio/api/agents":           s.listAgents,
		"GET /studio/api/agents/{agent}":   s.showAgent,
		"PATCH /studio/api/agents/{agent}": s.editAgent,
	}
}

const maxEdits = 1000

var errChangedOnDisk = api.Errorf(http.StatusConflict, "changed_on_disk",
	"the file was changed on disk meanwhile, so nothing was saved; look at it as it is now, and save again")

type agentSummary struct {
	ID       string `json:"id"`
	File     string `json:"file"`
	Version  string `json:"version"`
	Kind     string `json:"kind"`
	Nodes    int    `json:"nodes"`
	Errors   int    `json:"errors"`
	Warnings int    `json:"warnings"`
}

// listAgents is what an open page polls, so it reads no file that loaded.
func (s *studio) listAgents(_ http.ResponseWriter, r *http.Request) (any, error) {
	summaries := []agentSummary{}
	for _, agent := range s.Agents.List() {
		now := &snapshot{agent: agent, version: agent.Version, flow: agent.Flow}
		if agent.Broken {
			var err error
			now, err = readSnapshot(agent)
			if err != nil {
				now = &snapshot{agent: agent, faults: agent.Problems}
			}
		}
		summary := agentSummary{ID: agent.ID, File: s.shownPath(agent.Path), Version: now.version}
		if now.flow != nil {
			summary.Kind = "Flow"
			summary.Nodes = len(graph.Of(now.flow).Nodes)
			if graph.Of(now.flow).PromptAgent {
				summary.Kind = "Prompt agent"
			}
		}
		report, err := s.findings.of(r.Context(), now)
		if err != nil {
			return nil, err
		}
		for _, problem := range report.Problems {
			if problem.Severity == document.Error {
				summary.Errors++
			} else {
				summary.Warnings++
			}
		}
		summaries = append(summaries, summary)
	}
	return map[string]any{"agents": summaries, "model": s.Model != nil}, nil
}

type agentView struct {
	ID      string `json:"id"`
	File    string `json:"file"`
	Version string `json:"version"`
	Broken  bool   `json:"broken"`
	// Source is the whole file, masked. Paths lead into it.
	Source   *document.Node `json:"source"`
	Problems flow.Problems  `json:"problems"`
	Inputs   []string       `json:"inputs"`
	drawing
}

func (s *studio) snapshotOf(r *http.Request) (*snapshot, error) {
	agent, err := s.agentOf(r)
	if err != nil {
		return nil, err
	}
	return readSnapshot(agent)
}

func (s *studio) showAgent(_ http.ResponseWriter, r *http.Request) (any, error) {
	now, err := s.snapshotOf(r)
	if err != nil {
		return nil, err
	}
	report, err := s.findings.of(r.Context(), now)
	if err != nil {
		return nil, err
	}
	view := agentView{
		ID: now.agent.ID, File: s.shownPath(now.agent.Path), Version: now.version, Broken: now.flow == nil,
		Problems: append(flow.Problems{}, report.Problems...), Inputs: []string{},
		drawing: drawing{Nodes: []nodeView{}, Edges: []edgeView{}},
	}
	m := newMask(now, s.Variables)
	for i := range view.Problems {
		problem := &view.Problems[i]
		problem.File = s.shownPath(problem.File)
		if m != nil {
			problem.Message = m.secrets.Mask(problem.Message)
		}
	}
	if m == nil {
		return view, nil
	}
	view.Source = m.shown
	view.draw(now, m)
	for _, name := range report.Inputs {
		if _, given := s.Variables[name]; !given {
			view.Inputs = append(view.Inputs, name)
		}
	}
	return view, nil
}

// An edit sets the value at a path, or removes it if it has none.
type edit struct {
	Path  rewrite.Path    `json:"path"`
	Value json.RawMessage `json:"value"`
}

func (s *studio) editAgent(w http.ResponseWriter, r *http.Request) (any, error) {
	var request struct {
		Version string `json:"version"`
		Edits   []edit `json:"edits"`
	}
	if err := api.Read(w, r, &request); err != nil {
		return nil, err
	}
	if len(request.Edits) > maxEdits {
		return nil, api.Invalid("there are %d edits; the limit is %d", len(request.Edits), maxEdits)
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	now, err := s.snapshotOf(r)
	if err != nil {
		return nil, err
	}
	if now.version != request.Version {
		return nil, errChangedOnDisk
	}
	data, err := s.edited(now, request.Edits)
	if err != nil {
		return nil, err
	}
	if old := now.files[now.main]; !slices.Equal(old, data) {
		if err := s.replaceFile(now.agent.Path, old, data); err != nil {
			return nil, err
		}
		s.Log.Info("agent edited in the studio", "agent", now.agent.ID)
		if err := s.Agents.Reload(now.agent.Path); err != nil {
			return nil, err
		}
	}
	return s.showAgent(w, r)
}

// edited returns the main file after the edits. New calls would run it at once,
// so a flow that works must still work.
func (s *studio) edited(now *snapshot, edits []edit) ([]byte, error) {
	file, err := rewrite.Open(now.main, now.files[now.main])
	if err != nil {
		return nil, refused("the file must be mended by hand first: %v", err)
	}
	m := newMask(now, s.Variables)
	for _, change := range edits {
		var value *document.Node
		if change.Value != nil {
			value, err = document.ParseJSON(change.Value)
			if err == nil {
				value, err = m.restore(value)
			}
		}
		if err == nil {
			err = file.Set(change.Path, value)
		}
		if err == nil {
			err = orderAssignments(file, change.Path, value)
		}
		if err != nil {
			return nil, refused("%s", m.secrets.Mask(err.Error()))
		}
	}
	files := maps.Clone(now.files)
	files[now.main], err = file.Bytes()
	if err != nil {
		return nil, err
	}
	if _, err := load(now.main, files); err != nil && now.flow != nil {
		return nil, refused("nothing was saved, since the flow would no longer run:\n%s", m.secrets.Mask(err.Error()))
	}
	return files[now.main], nil
}

// orderAssignments keeps the order of a node's set and compute, since each may read what an earlier one stored.
func orderAssignments(file *rewrite.File, path rewrite.Path, node *document.Node) error {
	for _, key := range catalog.CommonFields.Keys(catalog.Assignments) {
		if assignments := node.Get(key); assignments != nil {
			if err := file.Order(path.Child(key), assignments); err != nil {
				return err
			}
		}
	}
	return nil
}
