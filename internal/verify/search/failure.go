package search

import (
	"regexp"
	"slices"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/nodes"
)

// A model may pick any prompt edge after any result, and a proof allows for
// that. A scenario should read true, so there the edge's words must fit.
var (
	failureWords  = regexp.MustCompile(`(?i)fail|error|unsuccessful|went wrong|timed out|fehl|erreur|échec|échou|fall[oó]|falh`)
	deniedFailure = regexp.MustCompile(`(?i)\b(no|not|without|kein\w*|ohne|sans|sin)\s+(any\s+)?(error|fail|fehl|erreur)\w*`)
	eitherWay     = regexp.MustCompile(`(?i)any case|regardless|always|either way|succe\w+ or fail`)
	negativeWords = regexp.MustCompile(`(?i)\b(no|not|cannot|unable|unavailable|invalid|declined|denied|rejected|nicht|kein\w*)\b|n't`)
)

func speaksOfFailure(edge *graph.Edge) bool {
	return edge.Prompt != nil && failureWords.MatchString(deniedFailure.ReplaceAllString(edge.Prompt.Source(), ""))
}

func holdsEitherWay(edge *graph.Edge) bool {
	return edge.Prompt != nil && eitherWay.MatchString(edge.Prompt.Source())
}

func speaksOfLack(edge *graph.Edge) bool {
	return edge.Prompt != nil && negativeWords.MatchString(deniedFailure.ReplaceAllString(edge.Prompt.Source(), ""))
}

// MeantForFailure reports whether the words of a prompt edge take in a tool's failure.
func MeantForFailure(edge *graph.Edge) bool { return speaksOfFailure(edge) || holdsEitherWay(edge) }

// A wording is what a node's prompt edges say of its tool's result.
type wording struct {
	// afterFailure are the edges that a model would pick then. With none, it would pick no edge.
	afterFailure []*graph.Edge
	onlyFailure  []*graph.Edge
}

func edgesWhere(edges []*graph.Edge, keep func(*graph.Edge) bool) []*graph.Edge {
	return slices.DeleteFunc(slices.Clone(edges), func(edge *graph.Edge) bool { return !keep(edge) })
}

func wordingOf(node *graph.Node) *wording {
	w := &wording{afterFailure: edgesWhere(node.Edges, MeantForFailure)}
	w.onlyFailure = edgesWhere(w.afterFailure, func(edge *graph.Edge) bool { return !holdsEitherWay(edge) })
	if len(w.afterFailure) == 0 && node.Else == nil {
		w.afterFailure = edgesWhere(node.Edges, speaksOfLack)
	}
	return w
}

// The result that the model's next choice should fit.
const (
	noResult = iota
	afterSuccess
	afterFailure
)

// resultAfter carries a result over the silent nodes that only pass it on.
func resultAfter(result int, step *Step) int {
	switch {
	case step.Tool != nil && step.Failed:
		result = afterFailure
	case step.Tool != nil && step.Tool.CanFail():
		result = afterSuccess
	case step.Turn && result == afterSuccess:
		result = noResult
	}
	edge := step.Edge
	if edge != nil && (step.Chosen && edge.Prompt != nil || edge.Test != nil || edge.Kind == graph.EdgeError || step.To.Node.Talks()) {
		return noResult
	}
	return result
}

// fits reports whether a model that has seen the result would take the step.
func (v *survey) fits(result int, step *Step) bool {
	if result == noResult || !step.Chosen {
		return true
	}
	node := step.From.Node
	if v.wordings[node] == nil {
		v.wordings[node] = wordingOf(node)
	}
	switch w, kind := v.wordings[node], step.move.function.Kind; {
	case kind == nodes.FunctionEdge && result == afterFailure:
		return slices.Contains(w.afterFailure, step.Edge)
	case kind == nodes.FunctionEdge:
		return !slices.Contains(w.onlyFailure, step.Edge)
	case kind == nodes.FunctionNone && result == afterFailure:
		return len(w.afterFailure) == 0
	default:
		return true
	}
}

// plausibly gives up the calls in which a choice does not fit a result. The watch must keep no memory.
func (v *survey) plausibly(watch Watch) Watch {
	return func(result int, step *Step, hit func(int, ...Guard)) int {
		if !v.fits(result, step) || watch(0, step, hit) < 0 {
			return -1
		}
		return resultAfter(result, step)
	}
}
