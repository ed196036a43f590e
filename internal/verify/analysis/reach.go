package analysis

import (
	"context"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/search"
)

// Reach is what a call can reach, in the file's order.
type Reach struct {
	Nodes []*graph.Node
	// Edges are those that the author drew, and the jumps to global nodes.
	Edges    []*graph.Edge
	Failures []Failure
}

// A Failure is a tool giving an Error: result at a node.
type Failure struct{ Node, Tool string }

// Reachable returns what the scenarios of [Generate] reach.
func Reachable(ctx context.Context, f *flow.Flow, options Options) (Reach, error) {
	c := newChecker(ctx, f, options)
	calls, _ := c.space.Cover()
	reached := map[search.Goal]bool{}
	for _, call := range calls {
		for _, goal := range call.Reaches {
			reached[goal] = true
		}
	}
	return c.reach(reached), context.Cause(ctx)
}

func (c *checker) reach(reached map[search.Goal]bool) (reach Reach) {
	entered := map[*graph.Node]bool{}
	for goal := range reached {
		if goal.Edge != nil {
			entered[goal.Edge.Target] = true
		}
	}
	for _, node := range c.graph.Nodes {
		if entered[node] {
			reach.Nodes = append(reach.Nodes, node)
		}
		for _, edge := range node.Drawn() {
			if reached[search.Goal{Edge: edge}] {
				reach.Edges = append(reach.Edges, edge)
			}
		}
		for _, tool := range node.AllTools() {
			if reached[search.Goal{Node: node, Tool: tool, Failed: true}] {
				reach.Failures = append(reach.Failures, Failure{node.ID, tool.Name})
			}
		}
	}
	return reach
}
