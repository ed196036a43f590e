package analysis

import (
	"regexp"
	"slices"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/search"
	"github.com/callflow/callflow/nodes"
)

// stranded reports whether a step leaves the call waiting at a node that never speaks.
func stranded(step *search.Step) bool {
	node := step.To.Node
	return step.To.Listening && !step.From.Listening && step.Edge == nil && !node.Talks() && !node.Is(catalog.Listens)
}

func promptsOf(node *graph.Node) []*graph.Edge {
	return slices.DeleteFunc(slices.Clone(node.Edges), func(edge *graph.Edge) bool { return edge.Test != nil })
}

var failureWords = regexp.MustCompile(`(?i)fail|error|fehl|erreur|any case|regardless|always`)

// promptsCoverFailure trusts the model to find a failure's way among several
// prompt edges, or along one that speaks of failing.
func promptsCoverFailure(node *graph.Node) bool {
	prompts := promptsOf(node)
	return len(prompts) > 1 || len(prompts) == 1 && failureWords.MatchString(prompts[0].Prompt.Source())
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
		if node.Action != nil && node.Action.CanFail() {
			q.Goals = append(q.Goals, node.Index)
		}
		if !node.Talks() && !node.Is(catalog.Ends) {
			q.Goals = append(q.Goals, count+node.Index)
		}
	}
	// The memory is 1 more than the node whose failure the caller has heard nothing about.
	q.Watch = func(failed int, step *search.Step, hit func(int, ...search.Guard)) int {
		switch {
		case step.Failed && step.At == step.To.Node && step.At.Action != nil:
			return step.At.Index + 1
		case step.Spoke || step.Turn || step.To.Node.Talks():
			return 0
		case !stranded(step):
			return failed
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
	walks := c.space.Examples(q)
	for _, node := range c.graph.Nodes {
		if walk := walks[node.Index]; walk != nil {
			c.warn(node, document.Pos{}, codeSilentFail, "when %s fails, the caller is left in silence, on the path %s; add an on_error edge to a node that says what happened",
				node.Action.Name, search.Route(walk.Steps))
		}
		if walk := walks[count+node.Index]; walk != nil {
			remedy := "add an else edge"
			if len(node.Edges) == 0 {
				remedy = "add a next edge"
			}
			c.warn(node, document.Pos{}, codeDeadAir, "the call can stop here in silence, with no edge to take, on the path %s; %s", search.Route(walk.Steps), remedy)
		}
	}
}
