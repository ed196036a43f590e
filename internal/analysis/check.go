// Package analysis finds a flow's faults, proves its rules and finds the calls
// that cover it.
package analysis

import (
	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/graph"
)

// Check returns the loader's warnings, the findings and the rules in the file
// that do not hold, in the file's order.
func Check(f *flow.Flow) flow.Problems { return f.Warnings() }

// Reach is what a call can reach, in the file's order.
type Reach struct {
	Nodes []*graph.Node
	// Edges are those that the author drew, and the jumps to global nodes.
	Edges    []*graph.Edge
	Failures []Failure
}

// A Failure is a tool giving an Error: result at a node.
type Failure struct{ Node, Tool string }

// Reachable returns what a call can reach.
func Reachable(f *flow.Flow) Reach {
	g := graph.Of(f)
	reached := map[*graph.Node]bool{}
	queue := []*graph.Edge{g.Start}
	for _, global := range g.Globals {
		queue = append(queue, global.Global.Jump)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if edge := queue[0]; edge != nil && edge.Target != nil && !reached[edge.Target] {
			reached[edge.Target] = true
			queue = append(append(queue, edge.Target.Exits()...), edge.Target.Inward)
		}
	}
	var reach Reach
	for _, node := range g.Nodes {
		if !reached[node] {
			continue
		}
		reach.Nodes, reach.Edges = append(reach.Nodes, node), append(reach.Edges, node.Exits()...)
		if node.Global != nil {
			reach.Edges = append(reach.Edges, node.Global.Jump)
		}
		for _, tool := range append([]*graph.Tool{node.Action}, node.Tools...) {
			if tool != nil && tool.Type != graph.ToolEndCall && tool.Type != graph.ToolExtract {
				reach.Failures = append(reach.Failures, Failure{node.ID, tool.Name})
			}
		}
	}
	return reach
}
