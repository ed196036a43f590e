package search

import (
	"container/heap"
	"slices"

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
	step        *Step
	before      *visit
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
func (v *visit) path() (path []*Step) {
	if guards := v.reaches.guards; len(guards) > 0 {
		path = append(path, &Step{From: v.step.To, To: v.step.To, Guards: guards})
	}
	for ; v.step != nil; v = v.before {
		path = append(path, v.step)
	}
	slices.Reverse(path)
	return path
}

// cost counts the nodes entered before all else.
func (w *sweep) cost(step *Step) int {
	const perNode = 1 << 20
	cost := 1
	if step.Edge != nil {
		cost = perNode
	}
	detour := 4
	if w.natural {
		detour = 8 * perNode
	}
	if step.Failed || step.move.odd || step.Edge != nil && step.Edge.From == "" {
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
	queue := &visits{{position: position{w.from, start, 0}}}
	cheapest := map[position]int{(*queue)[0].position: 0}
	visited := map[*State]int{}
	order := 0
	searched := map[position][]world{}
	var at *visit
	var step *Step
	var branches []branch
	hit := func(goal int, guards ...Guard) {
		if found[goal] != nil || !w.wanted[goal] {
			return
		}
		if _, blocked := w.pass(branches, &Step{Guards: guards}, false); blocked == nil {
			order++
			heap.Push(queue, &visit{cost: at.cost + w.cost(step), order: order, step: step, before: at, reaches: &reaching{goal, guards}})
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
		if at.reaches != nil || at.cost > cheapest[at.position] || w.covered(searched, at.position) {
			continue
		}
		if w.revisits > 0 {
			visited[at.state]++
			if visited[at.state] > w.revisits {
				continue
			}
		}
		for _, step = range w.stepsFrom(at.state, w.mode.proving) {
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
					heap.Push(queue, &visit{next, cost, order, step, at, nil})
				}
			}
		}
	}
	return found, w.revisits == 0
}

// covered reports whether a cheaper visit to the same place allowed all the
// values that this one does, so that it can find nothing new. If not, it notes this one.
func (w *sweep) covered(searched map[position][]world, at position) bool {
	const mostCompared = 16
	place := position{state: at.state, memory: at.memory}
	if slices.ContainsFunc(searched[place], func(earlier world) bool { return w.sets.covers(earlier, at.world) }) {
		return true
	}
	if len(searched[place]) < mostCompared {
		searched[place] = append(searched[place], at.world)
	}
	return false
}

// A Question asks for calls that reach goals, which the watch numbers.
type Question struct {
	Goals []int
	Watch Watch
	// Trusting assumes that every extraction and successful tool gives its values.
	Trusting bool
}

// refine looks for a path to each goal while following as few variables as it
// can: none at first, and then those that rule out the paths that it finds. A
// goal with a nil path has none in this mode; one that is absent is unsettled.
func (s *Space) refine(q Question, states *stateGraph, m mode) map[int][]*Step {
	type job struct {
		followed []*variable
		goals    []int
	}
	paths, whole := map[int][]*Step{}, s.wholeView(m)
	for jobs := []*job{{goals: q.Goals}}; len(jobs) > 0 && len(q.Goals) > 0 && !s.Spent(); {
		current := jobs[0]
		jobs = jobs[1:]
		w := &sweep{view: s.viewOf(current.followed, m), watch: q.Watch, from: states.start, wanted: setOf(current.goals), enough: len(current.goals)}
		found, complete := w.run(w.start)
		for _, goal := range current.goals {
			arrival, reached := found[goal]
			if !reached {
				if complete {
					paths[goal] = nil
				}
				continue
			}
			path := arrival.path()
			_, blocked := whole.follow(path, false)
			if blocked == nil {
				paths[goal] = path
				continue
			}
			followed := blame(current.followed, *blocked, path, m)
			if index := slices.IndexFunc(jobs, func(j *job) bool { return slices.Equal(j.followed, followed) }); index >= 0 {
				jobs[index].goals = append(jobs[index].goals, goal)
			} else if len(followed) > len(current.followed) {
				jobs = append(jobs, &job{followed, []int{goal}})
			}
		}
	}
	return paths
}

// blame adds the variables of the guard that blocks a path or, if they are
// followed already, those that other guards tie to them.
func blame(followed []*variable, blocked Guard, path []*Step, m mode) []*variable {
	more := withVariablesOf(followed, blocked, m.proving)
	if len(more) > len(followed) {
		return more
	}
	for _, step := range path {
		for _, guard := range step.Guards {
			if slices.ContainsFunc(withVariablesOf(nil, guard, m.proving), func(v *variable) bool { return slices.Contains(followed, v) }) {
				more = withVariablesOf(more, guard, m.proving)
			}
		}
	}
	return more
}

func setOf(goals []int) map[int]bool {
	set := map[int]bool{}
	for _, goal := range goals {
		set[goal] = true
	}
	return set
}

// Examples returns an ordinary call for each goal that it finds one for. That
// it finds none proves nothing.
func (s *Space) Examples(q Question) map[int]*Walk {
	walks := map[int]*Walk{}
	m := mode{trusting: q.Trusting}
	paths := s.refine(q, s.folded, m)
	for _, goal := range q.Goals {
		if walk := s.walk(paths[goal], m); walk != nil {
			walks[goal] = walk
		}
	}
	return walks
}

// An Answer says whether any call reaches a goal.
type Answer struct {
	// Never says that none does. Otherwise Walk is the shortest that does, or
	// Undecided says why that is not known.
	Never     bool
	Walk      *Walk
	Undecided string
}

// Decide answers for each goal, whatever the caller says, the model chooses and the tools return.
func (s *Space) Decide(q Question) map[int]Answer {
	answers := map[int]Answer{}
	suspects := s.refine(q, s.folded, mode{proving: true})
	open := slices.DeleteFunc(slices.Clone(q.Goals), func(goal int) bool {
		path, settled := suspects[goal]
		answers[goal] = Answer{Never: settled && path == nil, Walk: s.walk(path, mode{})}
		return answers[goal].Never || answers[goal].Walk != nil
	})
	spent := s.Spent()
	for _, states := range []*stateGraph{s.exact, s.folded} {
		// The exact states may never end, so they get only part of the budget.
		left := s.left
		if states == s.exact {
			s.left = min(left, s.budget/100)
		}
		allowed := s.left
		paths := s.refine(Question{Goals: open, Watch: q.Watch}, states, mode{})
		s.left = left - (allowed - s.left)
		open = slices.DeleteFunc(open, func(goal int) bool {
			answers[goal] = Answer{Walk: s.walk(paths[goal], mode{})}
			return answers[goal].Walk != nil
		})
	}
	for _, goal := range open {
		answers[goal] = Answer{Undecided: s.whyUndecided(suspects[goal], spent)}
	}
	return answers
}
