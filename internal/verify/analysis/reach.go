package analysis

import (
	"context"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/search"
)

// Parts are the things that coverage counts, in the file's order.
type Parts struct {
	Nodes []*graph.Node
	// Edges are those that the author drew, and the jumps to global nodes.
	Edges    []*graph.Edge
	Failures []Failure
}

// A Failure is a tool giving an Error: result at a node.
type Failure struct{ Node, Tool string }

// A Part is any one of them; it has one field set.
type Part struct {
	Node    *graph.Node
	Edge    *graph.Edge
	Failure Failure
}

// PartsOf returns all of a flow's parts, whether or not a call can reach them.
func PartsOf(f *flow.Flow) (all Parts) {
	for _, node := range graph.Of(f).Nodes {
		all.Nodes = append(all.Nodes, node)
		all.Edges = append(all.Edges, node.Drawn()...)
		for _, tool := range node.AllTools() {
			if tool.CanFail() {
				all.Failures = append(all.Failures, Failure{node.ID, tool.Name})
			}
		}
	}
	return all
}

// Len counts the parts of every kind.
func (p Parts) Len() int { return len(p.Nodes) + len(p.Edges) + len(p.Failures) }

// Split returns the parts that pass a test, and the others.
func (p Parts) Split(passes func(Part) bool) (passed, others Parts) {
	side := map[bool]*Parts{true: &passed, false: &others}
	for _, node := range p.Nodes {
		to := side[passes(Part{Node: node})]
		to.Nodes = append(to.Nodes, node)
	}
	for _, edge := range p.Edges {
		to := side[passes(Part{Edge: edge})]
		to.Edges = append(to.Edges, edge)
	}
	for _, failure := range p.Failures {
		to := side[passes(Part{Failure: failure})]
		to.Failures = append(to.Failures, failure)
	}
	return passed, others
}

// Set returns the parts for looking up.
func (p Parts) Set() map[Part]bool {
	set := map[Part]bool{}
	p.Split(func(part Part) bool {
		set[part] = true
		return true
	})
	return set
}

// Reach is what tests should cover: every part that is not proved unreachable.
// So a search that gives up can only lower the coverage.
type Reach struct {
	Parts
	// Unreachable are the rest.
	Unreachable Parts
	// OverBudget is set if the search stopped early, so that it may have missed some proofs.
	OverBudget bool
}

// Reachable leaves out of a flow's parts those that it can prove no call reaches.
func Reachable(ctx context.Context, f *flow.Flow, options Options) (Reach, error) {
	c := newChecker(ctx, f, options)
	never := c.space.Unreachable()
	reach := c.reach(never)
	reach.OverBudget = c.space.Spent()
	return reach, context.Cause(ctx)
}

func (c *checker) reach(never map[search.Goal]bool) (reach Reach) {
	reach.Parts, reach.Unreachable = c.partsAmong(func(goal search.Goal) bool { return !never[goal] })
	return reach
}

// partsAmong returns the parts that some of the search's goals stand for, and the others.
func (c *checker) partsAmong(among func(search.Goal) bool) (parts, others Parts) {
	found := map[Part]bool{}
	for _, goal := range c.space.Goals() {
		switch {
		case !among(goal):
		case goal.Edge != nil:
			found[Part{Edge: goal.Edge}] = true
			found[Part{Node: goal.Edge.Target}] = true
		case goal.Failed:
			found[Part{Failure: Failure{goal.Node.ID, goal.Tool.Name}}] = true
		}
	}
	return PartsOf(c.flow).Split(func(part Part) bool { return found[part] })
}
