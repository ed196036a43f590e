package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/interpreter"
)

// The keys of expect that make claims.
const (
	claimVisited    = "visited"
	claimNotVisited = "not_visited"
	claimSaid       = "said"
	claimNeverSaid  = "never_said"
	claimCalled     = "called"
	claimNotCalled  = "not_called"
)

var claimKeys = []string{claimVisited, claimNotVisited, claimSaid, claimNeverSaid, claimCalled, claimNotCalled}

// A Claim is about a whole call: that a node, a phrase or a tool is in it, or is not.
type Claim struct {
	// Key is one of expect's, such as never_said.
	Key  string
	Text string
	Pos  document.Pos
}

// forbids reports whether a part of a call is enough to disprove the claim.
func (c Claim) forbids() bool {
	return c.Key == claimNotVisited || c.Key == claimNeverSaid || c.Key == claimNotCalled
}

// A history is what a call has done, but for what an interruption took back.
type history struct {
	// path holds the ids of the nodes.
	path  []string
	lines []string
	calls []interpreter.Event
}

func (p *player) history() (h history) {
	for _, entry := range interpreter.Transcript(p.flow, p.Events) {
		if entry.NewNodeID != "" {
			h.path = append(h.path, entry.NewNodeID)
		} else if entry.Role == "agent" {
			h.lines = append(h.lines, entry.Content)
		}
	}
	for _, event := range p.Events {
		if event.Kind == interpreter.EventToolCall {
			h.calls = append(h.calls, event)
		} else if event.Kind == interpreter.EventToolError && event.Text == behaviour.Withdrawn {
			h.calls = slices.DeleteFunc(h.calls, func(call interpreter.Event) bool { return call.ID == event.ID })
		}
	}
	return h
}

// checkClaims holds a call that was not played to its end only against the claims that forbid something.
func (p *player) checkClaims() {
	if len(p.scenario.Expect.Claims) == 0 {
		return
	}
	h := p.history()
	for _, claim := range p.scenario.Expect.Claims {
		found, account := h.find(p.agents, claim)
		if found == claim.forbids() && (p.Complete || found) {
			p.fail(claim.Pos, "unexpected", "%s", account)
			p.Unmet = append(p.Unmet, claim)
		}
	}
}

// find looks for what a claim names, and says what it found.
func (h history) find(all agents, claim Claim) (found bool, account string) {
	switch claim.Key {
	case claimVisited, claimNotVisited:
		at := slices.IndexFunc(h.path, func(id string) bool { return namesNode(all, claim.Text, id) })
		if at < 0 {
			return false, fmt.Sprintf("the call never visited %q; it went %s", claim.Text, Route(h.path))
		}
		return true, fmt.Sprintf("the call visited %q, by %s", claim.Text, Route(h.path[:at+1]))
	case claimSaid, claimNeverSaid:
		at := slices.IndexFunc(h.lines, func(line string) bool { return HasPhrase(line, claim.Text) })
		if at < 0 {
			return false, fmt.Sprintf("the agent never said %q", claim.Text)
		}
		return true, fmt.Sprintf("the agent said %q: %s", claim.Text, golden.Text(h.lines[at]))
	default:
		var names []string
		for _, call := range h.calls {
			g, id := all.locate(call.Node)
			if slices.Contains(mockNames(cmp.Or(g.ByID[id], &graph.Node{}), g.ToolOf(id, call.Name)), claim.Text) {
				return true, fmt.Sprintf("the agent called %q at %q, with %s", claim.Text, call.Node, golden.Text(call.Text))
			}
			names = append(names, golden.Text(call.Name))
		}
		slices.Sort(names)
		return false, fmt.Sprintf("the agent never called %q; it called %s", claim.Text, cmp.Or(strings.Join(slices.Compact(names), ", "), "no tool"))
	}
}

// namesNode takes a node's id or else, since exports have ids that nobody can remember, its name.
// A node of a later agent needs its prefix only where the first has one of that id.
func namesNode(all agents, name, id string) bool {
	g, own := all.locate(id)
	return id == name || all[""].ByID[name] == nil && (own == name || g.ByID[own].Name == name)
}

// Route returns a path of nodes as one line, without the middle of a long one.
func Route(path []string) string {
	const ends = 6
	if len(path) > 2*ends+1 {
		path = slices.Concat(path[:ends], []string{"…"}, path[len(path)-ends:])
	}
	return golden.Text(strings.Join(path, " -> "))
}
