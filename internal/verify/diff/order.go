package diff

import (
	"context"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/search"
)

const (
	aboutOrder = "their order"
	// maxOrderProofs bounds the pairs of one node's edges that are tried. Past it, the order counts as a change.
	maxOrderProofs = 10_000
)

// An orderJudge says whether a new order of edges steers a call. Conditions are
// tried in order, while the model is offered all prompts at once.
type orderJudge struct {
	ctx   context.Context
	flow  *flow.Flow
	space *search.Space // of the new flow, made when it is first needed
}

// steering returns the conditions in their old and their new order if that
// matters, and otherwise nil.
func (j *orderJudge) steering(before, after []*part, p pairing) (oldOrder, newOrder *part) {
	var tested, oldPlaces []int
	for i, old := range p.oldOf {
		if old >= 0 && after[i].isTested() && before[old].isTested() {
			tested = append(tested, i)
			oldPlaces = append(oldPlaces, old)
		}
	}
	if slices.IsSorted(oldPlaces) {
		return nil, nil
	}
	proofs := 0
	for second := range tested {
		for first := range second {
			if oldPlaces[first] < oldPlaces[second] {
				continue
			}
			proofs++
			if proofs > maxOrderProofs || j.compete(after[tested[first]], after[tested[second]]) {
				return conditionsOf(before), conditionsOf(after)
			}
		}
	}
	return nil, nil
}

func (p *part) isTested() bool { return len(p.edges) > 0 && p.edges[0].Test != nil }

// compete reports whether two edges lead to different nodes, and may both hold.
func (j *orderJudge) compete(first, second *part) bool {
	if first.edges[0].Target == second.edges[0].Target {
		return false
	}
	if j.space == nil {
		j.space = search.New(j.ctx, j.flow, search.Options{})
	}
	for _, a := range first.edges {
		for _, b := range second.edges {
			if j.space.Possible(j.space.When(a.Test, true), j.space.When(b.Test, true)) {
				return true
			}
		}
	}
	return false
}

func conditionsOf(edges []*part) *part {
	return group(sequence, "", slices.DeleteFunc(slices.Clone(edges), func(edge *part) bool { return !edge.isTested() })...)
}
