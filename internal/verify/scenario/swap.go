package scenario

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// Events name a node of an agent that has taken the call over as AGENT:NODE.
const agentSeparator = ":"

// followSwaps goes on with the agent that a swap names, if the scenario has more to say about the call.
func (p *player) followSwaps(ctx context.Context) error {
	for swaps := 0; p.Session.Ended() == nodes.EndedByAgentSwap && p.goesOn(); swaps++ {
		next, err := FindAgent(p.graph, p.swapTarget)
		switch {
		case err != nil:
			p.fail(p.script.turn.Pos, "no-flow", "the agent %q does not load: %v", p.swapTarget, err)
		case next == nil:
			p.fail(p.script.turn.Pos, "no-flow", "the call goes on with the agent %q, which is not beside the flow", p.swapTarget)
		case swaps == drive.MaxSwaps:
			p.fail(p.script.turn.Pos, "loop", "%v", drive.ErrSwapLoop)
		}
		if p.Failures != nil {
			return errFailed
		}
		options := p.Session.HandOver(next)
		p.agent = p.swapTarget + agentSeparator
		p.flow, p.graph = next, graph.Of(next)
		p.agents[p.agent] = p.graph
		options.Retrieve = p.retrieves()
		if err := p.open(options); err != nil {
			return err
		}
		if err := p.driver.Play(ctx, interpreter.Input{Kind: interpreter.InputStart}); err != nil {
			return err
		}
	}
	return nil
}

// goesOn is false for a scenario that has the swap for its end.
func (p *player) goesOn() bool {
	expect := p.scenario.Expect
	switch {
	case p.turn < len(p.scenario.Turns):
		return true
	case expect.Ended.String() == nodes.EndedByAgentSwap || p.isAt(expect.Node.String()):
		return false
	case expect.Node != nil || expect.Ended != nil && !endedAsWanted(nodes.EndedByAgentSwap, expect.Ended):
		return true
	}
	next, _ := FindAgent(p.graph, p.swapTarget)
	return next != nil && (p.options.improvised || len(expect.Claims) > 0)
}

func (p *player) isAt(node string) bool {
	return node == p.Session.Node() || node == p.agent+p.Session.Node()
}

// qualified returns an event of the current agent as the result has it.
func (p *player) qualified(event interpreter.Event) interpreter.Event {
	if p.agent == "" {
		return event
	}
	event.Node = p.agent + event.Node
	if event.ID > 0 {
		event.ID += p.earlierIDs
	}
	if event.Edge != nil {
		edge := *event.Edge
		edge.Key, edge.To = p.agent+edge.Key, p.agent+edge.To
		if edge.From != "" {
			edge.From = p.agent + edge.From
		}
		event.Edge = &edge
	}
	return event
}

// agents holds the graphs of a call by the prefix of their nodes. The first agent has none.
type agents map[string]*graph.Graph

// locate returns the graph that a node of an event is in, and its id there.
func (all agents) locate(id string) (*graph.Graph, string) {
	for prefix, g := range all {
		if own, found := strings.CutPrefix(id, prefix); found && prefix != "" && all[""].ByID[id] == nil {
			return g, own
		}
	}
	return all[""], id
}

// reachableFrom returns a flow, and the agents beside it that its swaps can lead to.
func reachableFrom(g *graph.Graph) agents {
	all := agents{"": g}
	for queue := []*graph.Graph{g}; len(queue) > 0; queue = queue[1:] {
		for _, id := range queue[0].SwapTargets() {
			if all[id+agentSeparator] != nil {
				continue
			}
			if next, _ := FindAgent(queue[0], id); next != nil {
				all[id+agentSeparator] = graph.Of(next)
				queue = append(queue, graph.Of(next))
			}
		}
	}
	return all
}

var flowExtensions = []string{".yaml", ".yml", ".json"}

// FindAgent looks beside a flow for the one that a server would give this id, and then
// for an export with this agent_id. It returns nil if there is neither.
func FindAgent(from *graph.Graph, id string) (*flow.Flow, error) {
	for _, path := range slices.Concat(graph.Beside(from.File, id), graph.Beside(from.File, filepath.Join(id, "flow"))) {
		for _, extension := range flowExtensions {
			if _, err := os.Stat(path + extension); err == nil {
				return flow.Load(path + extension)
			}
		}
	}
	for _, folder := range graph.Beside(from.File, ".") {
		entries, _ := os.ReadDir(folder) // a folder that cannot be read holds no agent
		for _, entry := range entries {
			if found := exportOf(id, filepath.Join(folder, entry.Name())); found != nil {
				return found, nil
			}
		}
	}
	return nil, nil
}

func exportOf(id, path string) *flow.Flow {
	if !slices.Contains(flowExtensions, filepath.Ext(path)) {
		return nil
	}
	data, err := document.ReadFile(disk.Open, path)
	if text, _ := document.Decode(data); err != nil || !bytes.Contains(text, []byte(id)) {
		return nil
	}
	if f, err := flow.Load(path); err == nil && graph.Of(f).AgentID() == id {
		return f
	}
	return nil
}
