package ahead

import (
	"slices"

	"github.com/callflow/callflow/nodes"
)

// maxPlanSteps bounds the clones that one plan steps.
const maxPlanSteps = 150

// A candidate is a request that may be needed before the agent can speak.
type candidate struct {
	point Point
	// question identifies it before folding.
	question key
	folding  folding
	chance   float64
}

type planner struct {
	odds  *Odds
	steps int
	open  []candidate
}

// plan returns the likeliest requests after this one, at most count of them. One that
// follows another is of use only if that is started too, and is never the likelier.
func plan(p Point, sent folding, odds *Odds, count int) (chosen []candidate) {
	pl := &planner{odds: odds}
	pl.expand(p, sent, 1)
	for len(chosen) < count && len(pl.open) > 0 {
		index := 0
		for i, other := range pl.open {
			if other.chance > pl.open[index].chance {
				index = i
			}
		}
		best := pl.open[index]
		pl.open = slices.Delete(pl.open, index, index+1)
		if slices.ContainsFunc(chosen, func(other candidate) bool { return other.question == best.question }) {
			continue
		}
		best.folding = fold(best.point)
		chosen = append(chosen, best)
		pl.expand(best.point, best.folding, best.chance)
	}
	return chosen
}

// expand finds the requests that follow a question, whose own answer comes with sent.
func (pl *planner) expand(p Point, sent folding, chance float64) {
	all := guesses(p)
	all = all[:min(len(all), max(maxPlanSteps-pl.steps, 0))]
	pl.steps += len(all)
	outcomes := make([]Outcome, len(all))
	weights := make([]float64, len(all))
	total := 0.0
	if request := p.Request(); request.Purpose == nodes.PurposeReply {
		total = weightOfSpeaking(request) + pl.odds.seen(p, "")
	}
	for i, g := range all {
		outcomes[i] = p.After(g.reply)
		weights[i] = g.weight + pl.odds.seen(p, outcomes[i].Move)
		total += weights[i]
	}
	for i, outcome := range outcomes {
		pl.reach(outcome, sent, chance*weights[i]/total)
	}
}

func (pl *planner) reach(outcome Outcome, sent folding, chance float64) {
	next := outcome.Next
	if next == nil || outcome.Spoke || outcome.StartedTool && next.Request().Purpose != nodes.PurposeAnnounce {
		return
	}
	if answer, ok := foregone(next); ok && pl.steps < maxPlanSteps {
		pl.steps++
		pl.reach(next.After(answer), sent, chance)
		return
	}
	if asksForValues(next.Request()) && sent.carries(questionOf(next)) {
		pl.expand(next, sent, chance)
		return
	}
	if showsUnknown(next.Request()) {
		return
	}
	question := questionOf(next)
	if index := slices.IndexFunc(pl.open, func(other candidate) bool { return other.question == question }); index >= 0 {
		pl.open[index].chance += chance
		return
	}
	pl.open = append(pl.open, candidate{point: next, question: question, chance: chance})
}
