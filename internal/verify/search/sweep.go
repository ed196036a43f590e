package search

import (
	"container/heap"
	"slices"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/interpreter"
)

// A Watch looks at each step of a call. It carries a number from step to step,
// which starts at 0, and returns a negative one to give the call up. It calls
// hit for each goal that the step reaches, if the guards can be passed after it.
type Watch func(memory int, step *Step, hit func(goal int, guards ...Guard)) int

// A sweep is one search, cheapest calls first.
type sweep struct {
	*view
	watch Watch
	from  *State
	// memory is the watch's at the start.
	memory int
	// wanted are the goals; it stops once it has found enough of them.
	wanted map[int]bool
	enough int
	// natural makes failures and global nodes cost more than other steps.
	natural bool
	// revisits and limit, if set, bound the visits to one state and to all. The
	// sweep is then quick, but proves nothing.
	revisits, limit int
}

type position struct {
	state  *State
	world  world
	memory int
}

type visit struct {
	position
	cost, order int
	// length counts the steps that led here.
	length int
	step   *Step
	before *visit
	// reaches, if set, makes this the end of a path, queued until nothing is cheaper.
	reaches *reaching
}

type reaching struct {
	goal   int
	guards []Guard
}

type visits []*visit

func (q visits) Len() int      { return len(q) }
func (q visits) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *visits) Push(v any)   { *q = append(*q, v.(*visit)) }
func (q visits) Less(i, j int) bool {
	return q[i].cost < q[j].cost || q[i].cost == q[j].cost && q[i].order < q[j].order
}

func (q *visits) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// path ends with a step that holds only the goal's guards, if it has any.
func (v *visit) path() []*Step { return v.pathFrom(nil) }

// pathFrom returns the steps after an earlier visit.
func (v *visit) pathFrom(earlier *visit) (path []*Step) {
	if guards := v.reaches.guards; len(guards) > 0 {
		path = append(path, &Step{From: v.step.To, To: v.step.To, Guards: guards, move: noMove})
	}
	for ; v != earlier && v.step != nil; v = v.before {
		path = append(path, v.step)
	}
	slices.Reverse(path)
	return path
}

func (step *Step) isDetour() bool {
	return step.Failed || step.odd || step.Edge != nil && isAside(step.Edge)
}

// isAside reports whether an edge leaves the course that a call is meant to take.
func isAside(edge *graph.Edge) bool {
	return edge.Kind == graph.EdgeGlobal || edge.Kind == graph.EdgeSilence || edge.Kind == graph.EdgeVoicemail
}

// cost counts the nodes entered before all else.
func (w *sweep) cost(step *Step) int {
	const perNode = 1 << 20
	cost := 1
	if step.Edge != nil && step.To.Node != nowhere {
		cost = perNode
	}
	detour := 4
	if w.natural {
		detour = 8 * perNode
	}
	if step.isDetour() {
		cost += detour
	}
	if step.Failed && step.move.input.Kind != interpreter.InputTool { // it never started
		cost += detour
	}
	return cost
}

// run returns the end of the cheapest path to each goal that it reached. complete
// says that it has seen every position, so that there is no way to the others.
func (w *sweep) run(start world) (found map[int]*visit, complete bool) {
	found = map[int]*visit{}
	queue := &visits{{position: position{w.from, start, w.memory}}}
	cheapest := map[position]int{(*queue)[0].position: 0}
	visited := map[*State]int{}
	order := 0
	searched := newSearched(w.worlds)
	var at *visit
	var step *Step
	var branches []branch
	hit := func(goal int, guards ...Guard) {
		if found[goal] != nil || !w.wanted[goal] {
			return
		}
		if w.allows(branches, guards) {
			order++
			heap.Push(queue, &visit{cost: at.cost + w.cost(step), order: order, length: at.length + 1, step: step, before: at, reaches: &reaching{goal, guards}})
		}
	}
	for queue.Len() > 0 {
		if w.Spent() || len(found) >= w.enough || w.limit > 0 && order > w.limit {
			return found, false
		}
		at = heap.Pop(queue).(*visit)
		if at.reaches != nil && found[at.reaches.goal] == nil {
			found[at.reaches.goal] = at
		}
		if at.reaches != nil || at.cost > cheapest[at.position] || !searched.add(at.position) {
			continue
		}
		if w.revisits > 0 {
			visited[at.state]++
			if visited[at.state] > w.revisits {
				continue
			}
		}
		for _, step = range w.mode.stepsFrom(at.state) {
			w.left--
			branches, _ = w.pass(append(branches[:0], branch{world: at.world}), step, false)
			if len(branches) == 0 {
				continue
			}
			memory, cost := w.watch(at.memory, step, hit), at.cost+w.cost(step)
			for _, b := range branches {
				next := position{step.To, b.world, memory}
				if known, seen := cheapest[next]; memory >= 0 && (!seen || cost < known) {
					order++
					cheapest[next] = cost
					heap.Push(queue, &visit{position: next, cost: cost, order: order, length: at.length + 1, step: step, before: at})
				}
			}
		}
	}
	return found, w.revisits == 0
}

// searched holds the widest worlds that a search has gone on from, for each state and memory.
type searched struct {
	worlds *worlds
	widest map[position][]world
}

func newSearched(w *worlds) searched { return searched{w, map[position][]world{}} }

// add reports false if an earlier world allowed all that this one does, so that it can find nothing new.
func (s searched) add(at position) bool {
	const mostCompared = 16
	place := position{state: at.state, memory: at.memory}
	earlier := s.widest[place]
	if slices.ContainsFunc(earlier, func(wide world) bool { return s.worlds.covers(wide, at.world) }) {
		return false
	}
	if len(earlier) < mostCompared {
		s.widest[place] = append(earlier, at.world)
	}
	return true
}
