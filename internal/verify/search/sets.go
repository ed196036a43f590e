package search

import (
	"cmp"
	"encoding/binary"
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

// A setID names a set of holdings of one variable.
type setID uint32

const emptySet setID = 0

// sets keeps each set once, and each result of an operation on one.
type sets struct {
	members [][]holding
	ids     map[string]setID
	results map[operation]setID
	holds   map[[2]setID]bool
}

type operation struct {
	filter *filter
	change *change
	set    setID
	mode   mode
}

func newSets() sets {
	return sets{members: [][]holding{nil}, ids: map[string]setID{"": emptySet}, results: map[operation]setID{}, holds: map[[2]setID]bool{}}
}

func compareHoldings(a, b holding) int {
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.owner, b.owner), cmp.Compare(a.stored, b.stored))
}

// covers reports whether one world allows everything that another does.
func (s *sets) covers(wide, narrow world) bool {
	for slot := range len(wide) / setBytes {
		if outer, inner := wide.at(slot), narrow.at(slot); outer != inner && !s.includes(outer, inner) {
			return false
		}
	}
	return true
}

func (s *sets) includes(outer, inner setID) bool {
	all, known := s.holds[[2]setID{outer, inner}]
	if !known {
		all = !slices.ContainsFunc(s.members[inner], func(h holding) bool {
			_, found := slices.BinarySearchFunc(s.members[outer], h, compareHoldings)
			return !found
		})
		s.holds[[2]setID{outer, inner}] = all
	}
	return all
}

func (s *sets) of(members []holding) setID {
	slices.SortFunc(members, compareHoldings)
	members = slices.Compact(members)
	var key []byte
	for _, h := range members {
		key = binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(key, uint64(h.start)), uint64(h.owner)), uint64(h.stored))
	}
	id, known := s.ids[string(key)]
	if !known {
		id = setID(len(s.members))
		s.members = append(s.members, slices.Clone(members))
		s.ids[string(key)] = id
	}
	return id
}

func (s *Space) apply(op operation) setID {
	result, known := s.sets.results[op]
	if known {
		return result
	}
	var members []holding
	seen := map[holding]bool{}
	for _, h := range s.sets.members[op.set] {
		for _, next := range op.after(h) {
			s.left--
			if !seen[next] {
				seen[next] = true
				members = append(members, next)
			}
		}
	}
	s.sets.results[op] = s.sets.of(members)
	return s.sets.results[op]
}

func (op operation) after(h holding) []holding {
	switch {
	case op.change != nil:
		return op.change.after(h, op.mode)
	case op.filter.keeps[h.value()]:
		return []holding{h}
	default:
		return nil
	}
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

// A world holds the set of each variable that a search follows. The variables
// in it are independent: where a condition ties them, the world is split.
type world string

const setBytes = 4

func (w world) at(slot int) setID {
	w = w[slot*setBytes:]
	return setID(w[0]) | setID(w[1])<<8 | setID(w[2])<<16 | setID(w[3])<<24
}

func (w world) with(slot int, set setID) world {
	if w.at(slot) == set {
		return w
	}
	changed := []byte(w)
	binary.LittleEndian.PutUint32(changed[slot*setBytes:], uint32(set))
	return world(changed)
}

// A view follows some of the variables, and takes the others to allow anything.
type view struct {
	*Space
	mode  mode
	slots []int // by the variable's index; -1 if it is not followed
	start world
}

func (s *Space) viewOf(followed []*variable, m mode) *view {
	v := &view{Space: s, mode: m, slots: slices.Repeat([]int{-1}, len(s.all))}
	var start []byte
	for slot, variable := range followed {
		v.slots[variable.index] = slot
		start = binary.LittleEndian.AppendUint32(start, uint32(s.sets.of(startsOf(variable, m))))
	}
	v.start = world(start)
	return v
}

// wholeView follows every variable that is tested.
func (s *Space) wholeView(m mode) *view {
	return s.viewOf(slices.DeleteFunc(slices.Clone(s.all), func(v *variable) bool {
		return !v.tested && (s.byName[v.name] == v || !m.proving)
	}), m)
}

func (v *view) narrow(w world, c filters) (world, bool) {
	for _, f := range c {
		if slot := v.slots[f.variable.index]; slot >= 0 {
			set := v.apply(operation{filter: f, set: w.at(slot)})
			if set == emptySet {
				return "", false
			}
			w = w.with(slot, set)
		}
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
		if slot := v.slots[c.variable.index]; slot >= 0 {
			for i, b := range branches {
				branches[i].world = b.world.with(slot, v.apply(operation{change: c, set: b.world.at(slot), mode: v.mode}))
			}
		}
	}
	return branches, nil
}

// follow is pass for a whole path.
func (v *view) follow(path []*Step, record bool) (branches []branch, blocked *Guard) {
	branches = []branch{{world: v.start}}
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
	_, blocked := v.follow([]*Step{{changes: each(followed, driftOf)}, {Guards: guards}}, false)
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
