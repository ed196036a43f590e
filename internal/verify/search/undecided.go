package search

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/graph"
)

// OverBudget says that the search stopped early, and what to do about it.
func (s *Space) OverBudget() string {
	return fmt.Sprintf("the search stopped at its budget of %d states; raise --budget", s.budget)
}

// whyUndecided says why a path was neither ruled out nor taken by a real session.
func (s *Space) whyUndecided(arrival *visit, spent bool) string {
	if arrival == nil && spent {
		return s.OverBudget()
	} else if arrival == nil {
		return "the conditions have too many cases"
	}
	path, whole := arrival.path(), s.wholeView(mode{})
	suspect := "the path " + Route(path)
	if at := slices.IndexFunc(path, func(step *Step) bool { return step.odd && step.Assigns != "" }); at >= 0 {
		return fmt.Sprintf("%s depends on what %s gives %s, which could not be followed for every value", suspect, path[at].To.Node.Mention(), path[at].Assigns)
	}
	_, blocked := whole.follow(whole.start, path, false)
	if blocked != nil {
		for _, v := range withVariablesOf(nil, *blocked, false) {
			if v.drifts {
				return suspect + " may be open if " + v.name + " changes while the call waits"
			}
		}
	}
	switch {
	case slices.ContainsFunc(path, isOdd):
		return suspect + " may be open to an interruption, a late result, a model that fails or calls several functions at once, or nested global nodes"
	case blocked != nil && blocked.Edge != nil:
		return fmt.Sprintf("%s could not be ruled out, nor values found that make %s %t", suspect, blocked.Edge.Condition, blocked.Holds)
	case blocked != nil:
		return suspect + " could not be ruled out, nor values found for it"
	default:
		return suspect + " could not be ruled out, but a call that tried it went another way"
	}
}

func isOdd(step *Step) bool { return step.odd }

// Route writes the nodes that a path enters and its turns for the worse,
// leaving out the middle of a very long one.
func Route(path []*Step) string {
	const ends = 12
	var stops []string
	for _, step := range path {
		if step.Failed {
			stops[len(stops)-1] += " (" + step.Tool.Name + " fails)"
		}
		if step.Edge == nil || step.To.Node == nowhere {
			continue
		}
		stop := step.To.Node.ID
		if step.To.Node.Named() {
			stop = strconv.Quote(step.To.Node.Name)
		}
		if kind := step.Edge.Kind; isAside(step.Edge) || kind == graph.EdgeBack {
			stop += " (" + kind + ")"
		}
		stops = append(stops, stop)
	}
	if len(stops) > 2*ends+1 {
		stops = slices.Concat(stops[:ends], []string{fmt.Sprintf("(%d more)", len(stops)-2*ends)}, stops[len(stops)-ends:])
	}
	return strings.Join(stops, " -> ")
}
