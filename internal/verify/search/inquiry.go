package search

import (
	"fmt"
	"slices"
)

// An inquiry looks for a path to each goal of a question, in one mode.
type inquiry struct {
	Question
	whole  *view
	states *stateGraph
	// arrivals has nil for a goal with no path, and nothing for one that is unsettled.
	arrivals map[int]*visit
}

// A job is a sweep that is yet to be made.
type job struct {
	followed []*variable
	goals    []int
}

// inquire tries the cheapest means first: the paths that ignore the variables,
// then a bound, and last sweeps with the variables that rule those paths out.
func (s *Space) inquire(q Question, states *stateGraph, m mode) map[int]*visit {
	in := &inquiry{q, s.wholeView(m), states, map[int]*visit{}}
	jobs := in.sweep(job{goals: q.Goals}, nil)
	if len(jobs) > 0 && !states.keepsAll {
		in.backtrack(jobs)
	}
	if q.Shortest && len(in.arrivals) == len(q.Goals) {
		// There is an answer to fall back on.
		defer s.spendAtMost(s.budget / 10)()
	}
	for len(jobs) > 0 && !s.Spent() {
		jobs = in.sweep(jobs[0], jobs[1:])
	}
	return in.arrivals
}

// backtrack settles what it can, and leaves the other goals in the jobs.
func (in *inquiry) backtrack(jobs []job) {
	b := in.whole.boundOf(in.Watch, in.states.start)
	if b == nil {
		return
	}
	open := len(in.Goals) - len(in.arrivals)
	patience := min(max(b.left/(8*open), 1000), 4*len(b.cells)+1000)
	for i, j := range jobs {
		jobs[i].goals = slices.DeleteFunc(j.goals, func(goal int) bool {
			arrival, settled := b.pathTo(goal, patience)
			if settled {
				in.arrivals[goal] = arrival
			}
			return settled && (arrival == nil || !in.Shortest)
		})
	}
}

// sweep does a job, and adds to the others one for each goal whose path needs more variables followed.
func (in *inquiry) sweep(current job, others []job) []job {
	if len(current.goals) == 0 {
		return others
	}
	m := in.whole.mode
	w := &sweep{view: in.whole.viewOf(current.followed, m), watch: in.Watch, from: in.states.start, wanted: map[int]bool{}}
	for _, goal := range current.goals {
		w.wanted[goal] = true
	}
	w.enough = len(w.wanted)
	found, complete := w.run(w.start)
	tracer := tracer{in.whole, map[*visit]trace{}}
	jobFor := map[string]int{}
	for i, other := range others {
		jobFor[keyOf(other.followed)] = i
	}
	for _, goal := range current.goals {
		arrival, reached := found[goal]
		if !reached {
			if complete {
				in.arrivals[goal] = nil
			}
			continue
		}
		blocked := tracer.blocking(arrival)
		if blocked == nil {
			in.arrivals[goal] = arrival
			continue
		}
		followed := blame(current.followed, *blocked, arrival, m)
		if index, planned := jobFor[keyOf(followed)]; planned {
			others[index].goals = append(others[index].goals, goal)
		} else if len(followed) > len(current.followed) {
			jobFor[keyOf(followed)] = len(others)
			others = append(others, job{followed, []int{goal}})
		}
	}
	return others
}

func keyOf(followed []*variable) string {
	return fmt.Sprint(each(followed, func(v *variable) int { return v.index }))
}

// A tracer follows the paths of one sweep with more variables. What they share it follows once.
type tracer struct {
	*view
	traces map[*visit]trace
}

type trace struct {
	branches []branch
	blocked  *Guard
}

// blocking returns the first guard on the way to a goal that cannot be passed, or nil.
func (t tracer) blocking(arrival *visit) *Guard {
	end := t.traceTo(arrival)
	if end.blocked == nil {
		_, end.blocked = t.pass(end.branches, &Step{Guards: arrival.reaches.guards}, false)
	}
	return end.blocked
}

func (t tracer) traceTo(at *visit) trace {
	if at.step == nil {
		return trace{branches: []branch{{world: t.start}}}
	}
	known, traced := t.traces[at]
	if !traced {
		known = t.traceTo(at.before)
		if known.blocked == nil {
			t.left--
			known.branches, known.blocked = t.pass(slices.Clone(known.branches), at.step, false)
		}
		t.traces[at] = known
	}
	return known
}

// blame adds the variables of the guard that blocks a path or, if they are
// followed already, those that other guards tie to them.
func blame(followed []*variable, blocked Guard, arrival *visit, m mode) []*variable {
	more := withVariablesOf(followed, blocked, m.proving)
	if len(more) > len(followed) {
		return more
	}
	for _, step := range arrival.path() {
		for _, guard := range step.Guards {
			if slices.ContainsFunc(withVariablesOf(nil, guard, m.proving), func(v *variable) bool { return slices.Contains(followed, v) }) {
				more = withVariablesOf(more, guard, m.proving)
			}
		}
	}
	return more
}
