package search

import (
	"container/heap"
	"slices"
)

// A backtrack searches a bound from one goal towards the start. It carries what
// the rest of the path needs of the variables, so a condition binds it only
// until a step that can meet it: of seven flags that each open a way, it looks
// for one, where a sweep would try every subset.
//
// It goes first where the bound met the need earliest, which for a need of one
// variable is straight to the start.
type backtrack struct {
	*bound
	// In these visits the world is what is needed, step is the one that follows, and before is later in the call.
	queue    visits
	queued   map[position]bool
	searched searched
}

// pathTo returns an arrival at the goal. If there is none, settled says whether that is sure.
func (b *bound) pathTo(goal, patience int) (arrival *visit, settled bool) {
	t := &backtrack{bound: b, queued: map[position]bool{}, searched: newSearched(b.worlds)}
	for _, end := range b.endings[goal] {
		after, _ := b.follow(end.from.world, []*Step{end.step, {Guards: end.guards}}, false)
		for _, reached := range after {
			t.stepBack(end.way, &visit{position: position{world: reached.world}, reaches: &reaching{goal, end.guards}})
		}
	}
	for t.queue.Len() > 0 {
		if b.Spent() || len(t.queued) > patience {
			return nil, false
		}
		at := heap.Pop(&t.queue).(*visit)
		c := b.cellAt[position{state: at.state, memory: at.memory}]
		if c == b.cells[0] {
			return forward(at), true
		}
		if t.searched.add(at.position) {
			for _, w := range c.entrance {
				t.stepBack(w, at)
			}
		}
	}
	return nil, true
}

func (t *backtrack) stepBack(w way, later *visit) {
	t.left--
	for _, needed := range t.before(w, later.world) {
		at := position{w.from.state, needed.world, w.from.memory}
		if t.queued[at] {
			continue
		}
		t.queued[at] = true
		first := slices.IndexFunc(w.from.history, func(g growth) bool { return t.worlds.meet(g.world, at.world) != noWorld })
		time := w.from.history[first].time
		if w.step.isDetour() {
			time = max(time, t.detoursFrom)
		}
		heap.Push(&t.queue, &visit{position: at, cost: time, order: len(t.queued), step: w.step, before: later})
	}
}

// before returns what is needed before a step, for the needed world to follow it.
func (b *bound) before(w way, needed world) []branch {
	var changes []operation
	held := w.from.world
	for _, c := range w.step.changes {
		if set := b.worlds.at(held, c.variable); set != emptySet {
			op := operation{change: c, set: set, mode: b.mode}
			changes = append(changes, op)
			held = b.worlds.with(held, c.variable, b.apply(op))
		}
	}
	for _, op := range slices.Backward(changes) {
		set := b.sets.leadingTo(op, b.worlds.at(needed, op.change.variable))
		if set == emptySet {
			return nil
		}
		needed = b.worlds.with(needed, op.change.variable, set)
	}
	needed = b.worlds.meet(needed, w.from.world)
	if needed == noWorld {
		return nil
	}
	branches, _ := b.pass([]branch{{world: needed}}, &Step{Guards: w.step.Guards}, false)
	return branches
}

// forward turns a backtrack's visits round, and returns the last.
func forward(first *visit) *visit {
	arrival := &visit{}
	at := first
	for ; at.reaches == nil; at = at.before {
		arrival = &visit{length: arrival.length + 1, step: at.step, before: arrival}
	}
	arrival.reaches = at.reaches
	return arrival
}
