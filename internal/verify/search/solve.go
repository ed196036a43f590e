package search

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
}

type weight int

const (
	notAtAll weight = iota
	beingSet
	beingThis
)

// A demand is one thing that a path does with one variable.
type demand struct {
	operation
	step int
}

// plan picks the most natural values that take the path, or returns nil if there are none.
func (s *Space) plan(path []*Step, m mode) *plan {
	branches, blocked := s.wholeView(m).follow(path, true)
	if blocked != nil {
		return nil
	}
	var cases []filters // last first
	for c := branches[0].chosen; c != nil; c = c.earlier {
		cases = append(cases, c.filters)
	}
	demands := make([][]demand, len(s.all))
	for i, step := range path {
		for range step.Guards {
			for _, f := range cases[len(cases)-1] {
				demands[f.variable.index] = append(demands[f.variable.index], demand{operation{filter: f}, i})
			}
			cases = cases[:len(cases)-1]
		}
		for _, c := range step.changes {
			if !c.drift {
				demands[c.variable.index] = append(demands[c.variable.index], demand{operation{change: c, mode: m}, i})
			}
		}
	}
	p := &plan{starts: map[*variable]pick{}, stored: map[storing]pick{}}
	for _, v := range s.all {
		if s.byName[v.name] == v && !p.solve(v, demands[v.index], m) {
			return nil
		}
	}
	return p
}

// solve picks the values of one variable, which no other constrains any more.
func (p *plan) solve(v *variable, demands []demand, m mode) bool {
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
			case d.filter != nil:
				return true, max(matters, d.filter.weight())
			case i < len(d.change.stores):
				p.stored[storing{d.step, d.change}] = pick{v.values[next.stored], matters}
				return true, notAtAll
			default:
				p.stored[storing{d.step, d.change}] = pick{matters: beingThis}
				return true, matters
			}
		}
		failed[attempt{index, h}] = true
		return false, notAtAll
	}
	for _, start := range startsOf(v, m) {
		if met, matters := meet(0, start); met {
			p.starts[v] = pick{v.values[start.start], matters}
			return true
		}
	}
	return false
}

func (f *filter) weight() weight {
	for i, keeps := range f.keeps {
		if keeps != f.variable.values[i].set {
			return beingThis
		}
	}
	return beingSet
}
