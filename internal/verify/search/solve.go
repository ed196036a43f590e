package search

import "math/big"

// A plan gives the variables the values with which a call takes a path.
type plan struct {
	starts map[*variable]pick
	stored map[storing]pick
}

// storing is one change at one step of the path.
type storing struct {
	step   int
	change *change
}

// A pick is a value, or none, and how much the path depends on it.
type pick struct {
	value
	matters weight
	// held is the variable once the pick has been made.
	held holding
}

type weight int

const (
	notAtAll weight = iota
	beingSet
	beingThis
)

// A demand is a change that a step makes to one variable, or the values that it must have there.
type demand struct {
	change *change
	mode   mode
	step   int

	keeps   *big.Int
	matters weight
}

func (d demand) after(h holding) []holding {
	switch {
	case d.change != nil:
		return d.change.after(h, d.mode)
	case d.keeps.Bit(int(h.value())) == 1:
		return []holding{h}
	default:
		return nil
	}
}

// plan picks the most natural values that take the path, or returns nil if there are none.
func (s *Space) plan(path []*Step, m mode) *plan {
	demands := s.demandsOf(path, s.wholeView(m).start, m)
	if demands == nil {
		return nil
	}
	p := newPlan()
	for _, v := range s.all {
		if s.byName[v.name] == v && !p.solve(v, startsOf(v, m), demands[v]) {
			return nil
		}
	}
	return p
}

// planFrom is plan for the rest of a call, in which each variable has one holding by now.
func (s *Space) planFrom(held world, path []*Step, m mode) *plan {
	demands := s.demandsOf(path, held, m)
	if demands == nil {
		return nil
	}
	p := newPlan()
	for v, own := range demands {
		if s.byName[v.name] == v && !p.solve(v, []holding{s.sets.only(s.worlds.at(held, v))}, own) {
			return nil
		}
	}
	return p
}

func newPlan() *plan { return &plan{starts: map[*variable]pick{}, stored: map[storing]pick{}} }

// demandsOf chooses a case for each guard, which leaves the variables independent. It returns nil if no case fits.
func (s *Space) demandsOf(path []*Step, from world, m mode) map[*variable][]demand {
	branches, blocked := s.wholeView(m).follow(from, path, true)
	if blocked != nil {
		return nil
	}
	var cases []filters // last first
	for c := branches[0].chosen; c != nil; c = c.earlier {
		cases = append(cases, c.filters)
	}
	demands := map[*variable][]demand{}
	for i, step := range path {
		for range step.Guards {
			for _, f := range cases[len(cases)-1] {
				demands[f.variable] = withFilter(demands[f.variable], f)
			}
			cases = cases[:len(cases)-1]
		}
		for _, c := range step.changes {
			if !c.drift {
				demands[c.variable] = append(demands[c.variable], demand{change: c, mode: m, step: i})
			}
		}
	}
	return demands
}

// withFilter makes one demand of filters in a row, so that a value which fails them fails at once.
func withFilter(demands []demand, f *filter) []demand {
	last := len(demands) - 1
	if last < 0 || demands[last].change != nil {
		return append(demands, demand{keeps: f.keeps, matters: f.weight()})
	}
	demands[last].keeps = new(big.Int).And(demands[last].keeps, f.keeps)
	demands[last].matters = max(demands[last].matters, f.weight())
	return demands
}

// solve picks the values of one variable, which no other constrains any more.
func (p *plan) solve(v *variable, starts []holding, demands []demand) bool {
	type attempt struct {
		index int
		from  holding
	}
	failed := map[attempt]bool{}
	// meet reports whether the demands from index on can be met, and how much what is held now matters to them.
	var meet func(index int, h holding) (met bool, matters weight)
	meet = func(index int, h holding) (bool, weight) {
		if index == len(demands) || failed[attempt{index, h}] {
			return index == len(demands), notAtAll
		}
		d := demands[index]
		for i, next := range d.after(h) {
			met, matters := meet(index+1, next)
			switch {
			case !met:
			case d.change == nil:
				return true, max(matters, d.matters)
			case i < len(d.change.stores):
				p.stored[storing{d.step, d.change}] = pick{v.values[next.stored], matters, next}
				return true, notAtAll
			default:
				p.stored[storing{d.step, d.change}] = pick{matters: beingThis, held: next}
				return true, matters
			}
		}
		failed[attempt{index, h}] = true
		return false, notAtAll
	}
	for _, start := range starts {
		if met, matters := meet(0, start); met {
			p.starts[v] = pick{v.values[start.start], matters, start}
			return true
		}
	}
	return false
}

func (f *filter) weight() weight {
	everySet := new(big.Int).Sub(bitsOf(f.variable.unset()), big.NewInt(1))
	if f.keeps.Cmp(everySet) == 0 {
		return beingSet
	}
	return beingThis
}
