package analysis

import (
	"slices"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/search"
	"github.com/callflow/callflow/nodes"
)

// blameSpan is how many tools must succeed after a failure for a silence to be no fault of that failure.
const blameSpan = 4

// stranded reports whether a step leaves the call waiting at a node that never speaks.
func stranded(step *search.Step) bool {
	node := step.To.Node
	return step.To.Listening && !step.From.Listening && step.Edge == nil && step.Assigns == "" && !node.Talks() && !node.Is(catalog.Listens)
}

func promptsOf(node *graph.Node) []*graph.Edge {
	return slices.DeleteFunc(slices.Clone(node.Edges), func(edge *graph.Edge) bool { return edge.Test != nil })
}

// promptsCoverFailure trusts the model to find a failure's way among several
// prompt edges, or along one that speaks of failing.
func promptsCoverFailure(node *graph.Node) bool {
	prompts := promptsOf(node)
	return len(prompts) > 1 || len(prompts) == 1 && search.MeantForFailure(prompts[0])
}

// meantToGoOn reports whether a silent node's edges are the author's whole plan.
// An extraction with one edge is how Retell's flows set a constant.
func meantToGoOn(node *graph.Node) bool {
	return node.Always != nil || len(promptsOf(node)) > 0 || node.Kind() == nodes.NodeExtract && len(node.Edges) == 1
}

// checkSilences looks for calls that come to rest with nothing said, at a node
// that cannot say anything.
func (c *checker) checkSilences() {
	count := len(c.graph.Nodes)
	// A goal is a node whose tool fails, or count more than a node that strands the call by itself.
	q := search.Question{Trusting: true}
	for _, node := range c.graph.Nodes {
		if node.Action != nil && node.Action.CanFail() && !c.ignores(codeSilentFail, node) {
			q.Goals = append(q.Goals, node.Index)
		}
		if !node.Talks() && !node.Is(catalog.Ends) && !c.ignores(codeDeadAir, node) {
			q.Goals = append(q.Goals, count+node.Index)
		}
	}
	// The memory holds failed, 1 more than the node whose failure the caller has
	// heard nothing about, and how many tools have succeeded since.
	q.Watch = func(memory int, step *search.Step, hit func(int, ...search.Guard)) int {
		failed, since := memory/blameSpan, memory%blameSpan
		switch {
		case step.Failed && step.At == step.To.Node && step.At.Action != nil:
			return (step.At.Index + 1) * blameSpan
		case step.Spoke || step.Turn || step.To.Node.Talks():
			return 0
		case failed > 0 && step.Tool != nil && since+1 == blameSpan:
			return -1
		case failed > 0 && step.Tool != nil && !stranded(step):
			return memory + 1
		case !stranded(step):
			return memory
		case failed > 0 && !promptsCoverFailure(step.To.Node):
			hit(failed - 1)
		case failed == 0 && !meantToGoOn(step.To.Node):
			hit(count + step.To.Node.Index)
		}
		if step.To.Node.Always != nil {
			return 0
		}
		return -1 // what follows a silence is not a new finding
	}
	examples := c.space.Examples(q, mostFindings)
	for _, node := range c.graph.Nodes {
		if example := examples[node.Index]; example != nil {
			c.warn(node, document.Pos{}, codeSilentFail, "when %s fails, the caller is left in silence, on the path %s; add an on_error edge to a node that says what happened",
				node.Action.Name, search.Route(example.Steps()))
		}
		if example := examples[count+node.Index]; example != nil {
			remedy := "add an else edge"
			if len(node.Edges) == 0 {
				remedy = "add a next edge"
			}
			c.warn(node, document.Pos{}, codeDeadAir, "the call can stop here in silence, with no edge to take, on the path %s; %s", search.Route(example.Steps()), remedy)
		}
	}
}
