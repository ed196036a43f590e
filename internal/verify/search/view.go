package search

import (
	"slices"

	"github.com/callflow/callflow/internal/core/usage"
)

// A mode says what a search takes to be possible.
type mode struct {
	// proving allows all that a call can do, and more. Without it, all that is
	// allowed can be scripted.
	proving bool
	// trusting has every extraction and every successful tool give its values.
	trusting bool
}

func (m mode) stepsFrom(state *State) []*Step {
	if m.proving {
		return state.everyStep()
	}
	return state.ordinarySteps()
}

// startsOf returns the holdings that a variable begins with, the most natural first.
func startsOf(v *variable, m mode) []holding {
	starts := v.starts
	if usage.System(v.name) && !m.proving && len(starts) > 1 {
		// An example sets it, since it cannot know what the session would give.
		starts = slices.DeleteFunc(slices.Clone(starts), func(start int) bool { return start == v.unset() })
	}
	return each(starts, func(start int) holding { return holding{start: int32(start)} })
}

// A view follows some of the variables, and takes the others to allow anything.
type view struct {
	*Space
	mode  mode
	start world
}

func (s *Space) viewOf(followed []*variable, m mode) *view {
	v := &view{Space: s, mode: m}
	for _, variable := range followed {
		starts := each(startsOf(variable, m), func(h holding) int { return int(h.start) })
		v.start = s.worlds.with(v.start, variable, s.sets.of([]row{{values: bitsOf(starts...)}}))
	}
	return v
}

// wholeView follows every variable that is tested.
func (s *Space) wholeView(m mode) *view {
	if s.wholeViews[m] == nil {
		s.wholeViews[m] = s.viewOf(slices.DeleteFunc(slices.Clone(s.all), func(v *variable) bool {
			return !v.tested && (s.byName[v.name] == v || !m.proving)
		}), m)
	}
	return s.wholeViews[m]
}

func (v *view) narrow(w world, c filters) (world, bool) {
	for _, f := range c {
		held := v.worlds.at(w, f.variable)
		if held == emptySet {
			continue
		}
		left := v.apply(operation{filter: f, set: held})
		if left == emptySet {
			return 0, false
		}
		w = v.worlds.with(w, f.variable, left)
	}
	return w, true
}

// A branch is a world, with the cases that led to it.
type branch struct {
	world  world
	chosen *choice
}

type choice struct {
	filters filters
	earlier *choice
}

// assume returns what is left of the branches once a guard has been passed.
// With record, each keeps the case that it passed by.
func (v *view) assume(branches []branch, guard Guard, record bool) (left []branch) {
	cases := guard.formula.cases(guard.Holds, v.mode.proving)
	for _, b := range branches {
		first := len(left)
		for _, c := range cases {
			v.left--
			narrowed, possible := v.narrow(b.world, c)
			if !possible {
				continue
			}
			next := branch{narrowed, b.chosen}
			if record {
				next.chosen = &choice{c, b.chosen}
			}
			if narrowed == b.world { // the other cases can only be parts of this one
				left = append(left[:first], next)
				break
			}
			if !slices.ContainsFunc(left, func(other branch) bool { return other.world == narrowed }) {
				left = append(left, next)
			}
		}
		if len(left) > maxCases && v.mode.proving {
			return branches
		} else if len(left) > maxCases {
			break
		}
	}
	return left
}

// pass returns the branches after a step, or else the guard that none passes.
func (v *view) pass(branches []branch, step *Step, record bool) ([]branch, *Guard) {
	for i, guard := range step.Guards {
		branches = v.assume(branches, guard, record)
		if len(branches) == 0 {
			return nil, &step.Guards[i]
		}
	}
	for _, c := range step.changes {
		for i, b := range branches {
			if held := v.worlds.at(b.world, c.variable); held != emptySet {
				branches[i].world = v.worlds.with(b.world, c.variable, v.apply(operation{change: c, set: held, mode: v.mode}))
			}
		}
	}
	return branches, nil
}

func (v *view) allows(branches []branch, guards []Guard) bool {
	_, blocked := v.pass(branches, &Step{Guards: guards}, false)
	return blocked == nil
}

// follow is pass for a whole path.
func (v *view) follow(from world, path []*Step, record bool) (branches []branch, blocked *Guard) {
	branches = []branch{{world: from}}
	for _, step := range path {
		branches, blocked = v.pass(branches, step, record)
		if blocked != nil {
			break
		}
	}
	return branches, blocked
}

// Possible reports whether the guards can all be passed at once, by any values
// at all. It may be wrong only in saying yes.
func (s *Space) Possible(guards ...Guard) bool {
	var followed []*variable
	for _, guard := range guards {
		followed = withVariablesOf(followed, guard, true)
	}
	v := s.viewOf(followed, mode{proving: true})
	_, blocked := v.follow(v.start, []*Step{{changes: each(followed, driftOf)}, {Guards: guards}}, false)
	return blocked == nil
}

// withVariablesOf adds those that a guard filters, keeping the list in order.
func withVariablesOf(followed []*variable, guard Guard, proving bool) []*variable {
	followed = slices.Clone(followed)
	for _, c := range guard.formula.cases(guard.Holds, proving) {
		for _, f := range c {
			if at, found := slices.BinarySearchFunc(followed, f.variable, func(a, b *variable) int { return a.index - b.index }); !found {
				followed = slices.Insert(followed, at, f.variable)
			}
		}
	}
	return followed
}
