package search

import (
	"maps"
	"slices"

	"github.com/callflow/callflow/interpreter"
)

// A checkpoint is a real session on its way along a path, and what its variables hold.
type checkpoint struct {
	session *interpreter.Session
	held    world
}

// A witness has real sessions take many paths. Where one begins like another,
// its session is a copy of the other's from that point.
type witness struct {
	*Space
	mode mode
	// checkpoints has an entry for each visit where paths part, which is nil until a session has got there.
	checkpoints map[*visit]*checkpoint
}

// taken returns the arrivals whose paths a session takes.
func (s *Space) taken(arrivals []*visit, m mode) map[*visit]bool {
	w := &witness{s, m, map[*visit]*checkpoint{}}
	slices.SortStableFunc(arrivals, func(a, b *visit) int { return b.length - a.length })
	seen := map[*visit]bool{}
	partings := each(arrivals, func(arrival *visit) *visit { return partingOf(arrival, seen) })
	for _, parting := range partings {
		w.checkpoints[parting] = nil
	}
	taken := map[*visit]bool{}
	for i, arrival := range arrivals {
		if s.ctx.Err() == nil {
			taken[arrival] = w.resume(partings[i], arrival) || w.walkWhole(arrival)
		}
	}
	return taken
}

// partingOf returns the last visit on the way that was seen before and waits for an input, or nil.
func partingOf(arrival *visit, seen map[*visit]bool) *visit {
	for at := arrival; at.before != nil; at = at.before {
		if seen[at.before] && at.step.move.input.Kind != "" {
			return at.before
		}
		seen[at] = true
	}
	return nil
}

func (w *witness) resume(parting, arrival *visit) bool {
	from := w.checkpoints[parting]
	if from == nil {
		return false
	}
	path := arrival.pathFrom(parting)
	rest := &walker{Space: w.Space, Walk: &Walk{Steps: path}, plan: w.planFrom(from.held, path, w.mode)}
	rest.driver.Session = from.session.Clone()
	return rest.plan != nil && w.walk(rest, from.held, parting, arrival)
}

func (w *witness) walkWhole(arrival *visit) bool {
	whole := w.newWalker(arrival.path(), w.mode)
	if whole == nil {
		return false
	}
	var held world
	for v, start := range whole.plan.starts {
		held = w.holding(held, v, start)
	}
	return w.walk(whole, held, nil, arrival)
}

func (w *witness) holding(held world, v *variable, p pick) world {
	return w.worlds.with(held, v, w.sets.of([]row{rowOf(p.held)}))
}

// walk takes the steps from one visit to an arrival, and keeps the checkpoints on the way.
func (w *witness) walk(walker *walker, held world, from, arrival *visit) bool {
	var before []*visit // each step
	for at := arrival; at != from && at.before != nil; at = at.before {
		before = append(before, at.before)
	}
	slices.Reverse(before)
	passed, applied := map[*visit]*checkpoint{}, 0
	took := walker.walk(func(index int) {
		if _, wanted := w.checkpoints[before[index]]; !wanted {
			return
		}
		for ; applied < index; applied++ {
			for _, c := range walker.Walk.Steps[applied].changes {
				if p, planned := walker.plan.stored[storing{applied, c}]; planned {
					held = w.holding(held, c.variable, p)
				}
			}
		}
		passed[before[index]] = &checkpoint{walker.driver.Session.Clone(), held}
	})
	if took {
		maps.Copy(w.checkpoints, passed)
	}
	return took
}
