package search

import (
	"fmt"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/graph"
)

// OverBudget says that the search stopped early, and what to do about it.
func (s *Space) OverBudget() string {
	return fmt.Sprintf("the search stopped at its budget of %d states; raise --budget", s.budget)
}

// doubt says why a path was neither ruled out nor taken by a real session.
func (s *Space) doubt(path []*Step, spent bool) string {
	if path == nil && spent {
		return s.OverBudget()
	} else if path == nil {
		return "the conditions have too many cases"
	}
	suspect := "the path " + Route(path)
	if _, blocked := s.wholeView(mode{}).follow(path, false); blocked != nil {
		names := each(withVariablesOf(nil, *blocked, false), func(v *variable) string { return v.name })
		drifts := slices.ContainsFunc(names, func(name string) bool { return s.byName[name].drifts })
		switch {
		case drifts:
			return suspect + " is open if " + strings.Join(names, " or ") + " changes while the call waits"
		case blocked.Edge != nil:
			return fmt.Sprintf("%s could not be ruled out, nor values found that make %s %t", suspect, blocked.Edge.Condition, blocked.Holds)
		case !slices.ContainsFunc(path, isOdd):
			return suspect + " could not be ruled out, nor values found for it"
		}
	}
	if slices.ContainsFunc(path, isOdd) {
		return suspect + " may be open to what a scenario cannot script: an interruption, a model that fails or calls several functions at once, or nested global nodes"
	}
	return suspect + " could not be ruled out, but a call that tried it went another way"
}

func isOdd(step *Step) bool { return step.move.odd }

// Route writes the nodes that a path enters and its turns for the worse,
// leaving out the middle of a very long one.
func Route(path []*Step) string {
	const ends = 12
	var stops []string
	for _, step := range path {
		if step.Failed {
			stops[len(stops)-1] += " (" + step.Tool.Name + " fails)"
		}
		if step.Edge == nil {
			continue
		}
		stop := step.To.Node.ID
		if kind := step.Edge.Kind; kind == graph.EdgeGlobal || kind == graph.EdgeBack {
			stop += " (" + kind + ")"
		}
		stops = append(stops, stop)
	}
	if len(stops) > 2*ends+1 {
		stops = slices.Concat(stops[:ends], []string{fmt.Sprintf("(%d more)", len(stops)-2*ends)}, stops[len(stops)-ends:])
	}
	return strings.Join(stops, " -> ")
}
