package scenario

import (
	"maps"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// CheckNames reports the nodes and tools in claims that the flow lacks. A misspelt
// not_visited would otherwise pass for ever.
func (s *Scenario) CheckNames(f *flow.Flow) flow.Problems {
	if len(s.Expect.Claims) == 0 {
		return nil
	}
	var nodeNames []string
	tools := map[string]*graph.Tool{}
	reachable := reachableFrom(graph.Of(f))
	for _, prefix := range slices.Sorted(maps.Keys(reachable)) {
		for _, node := range reachable[prefix].Nodes {
			nodeNames = append(nodeNames, prefix+node.ID, node.ID, node.Name)
		}
		maps.Copy(tools, toolsOf(reachable[prefix]))
	}
	r := document.Reader{File: s.File}
	for _, claim := range s.Expect.Claims {
		switch claim.Key {
		case claimVisited, claimNotVisited:
			if !slices.Contains(nodeNames, claim.Text) {
				r.Errorf(claim.Pos, "unknown-node", "%s names %q, which is not a node%s", claim.Key, claim.Text, r.Hint(claim.Text, nodeNames))
			}
		case claimCalled, claimNotCalled:
			if tools[claim.Text] == nil {
				r.Errorf(claim.Pos, "unknown-tool", "%s names %q, which is not a tool of the flow%s", claim.Key, claim.Text, r.Hint(claim.Text, slices.Sorted(maps.Keys(tools))))
			}
		}
	}
	return Errors(&r)
}

// ToolsByName returns the tools whose calls show in a transcript, under each name that a mock or a claim may give them.
func ToolsByName(f *flow.Flow) map[string]*graph.Tool { return toolsOf(graph.Of(f)) }

func toolsOf(g *graph.Graph) map[string]*graph.Tool {
	tools := map[string]*graph.Tool{}
	for _, node := range append([]*graph.Node{{Tools: g.SessionTools()}}, g.Nodes...) {
		for _, tool := range slices.Concat(node.AllTools(), node.Knowledge) {
			if tool == node.Action && !tool.CanFail() {
				continue
			}
			for _, name := range mockNames(node, tool) {
				tools[name] = tool
			}
		}
	}
	delete(tools, "")
	return tools
}
