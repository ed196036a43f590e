package search

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/usage"
)

// maxCases bounds the ways in which one condition is taken apart. Past it, a
// proof ignores the condition and a search for an example tries only the first.
const maxCases = 256

// A Guard is a condition and how it must turn out.
type Guard struct {
	// Edge is the edge that the condition is on, if any.
	Edge    *graph.Edge
	Holds   bool
	formula *formula
}

// When returns the guard that a condition of the flow or the options turns out one way.
func (s *Space) When(condition *condition.Condition, holds bool) Guard {
	return Guard{Holds: holds, formula: s.formulas[condition]}
}

// Unset returns the guard that a variable which the flow reads has no value.
func (s *Space) Unset(name string) Guard {
	if !s.byName[name].tested {
		clear(s.wholeViews)
	}
	return Guard{formula: s.compile(existence(name))}
}

// A formula is a condition, taken apart down to its single tests.
type formula struct {
	op    string // condition.All, condition.Any, condition.Not, or "" for an atom
	parts []*formula
	atom  *atom
	// given, in place of those, lists the cases in which it holds. It is never asked for the others.
	given []filters
	// known holds the results of cases.
	known map[[2]bool][]filters
}

// An atom is a single test, which the interpreter's own code evaluates.
type atom struct {
	test      *condition.Condition
	variables []*variable
	// exact says that the samples give every outcome. Otherwise outcome remembers
	// the last one, unless the test may read anything or change at any time.
	exact   bool
	outcome *variable
	// against is what an exact test of one variable compares it with, and passed the values that pass.
	against *constant
	passed  *big.Int
}

// A constant is a number, or else a text.
type constant struct {
	text   string
	number *big.Rat
}

// A filter keeps some of a variable's values.
type filter struct {
	variable *variable
	keeps    *big.Int
}

// filters is one case in which a formula turns out as wanted: all must pass.
type filters []*filter

func (vs *variableSet) learn(test *condition.Condition) {
	if test != nil {
		vs.formulas[test] = vs.compile(test.Term())
	}
}

func (vs *variableSet) compile(t *condition.Term) *formula {
	if t.Op == condition.All || t.Op == condition.Any || t.Op == condition.Not {
		return &formula{op: t.Op, parts: each(t.Args, vs.compile)}
	}
	key := t.String()
	if vs.atoms[key] == nil {
		vs.atoms[key] = vs.newAtom(t)
	}
	return &formula{atom: vs.atoms[key]}
}

func (vs *variableSet) newAtom(t *condition.Term) *atom {
	names := usage.NamesIn(t)
	a := &atom{test: condition.FromTerm(t), variables: vs.behind(names)}
	looked := &recorder{}
	a.test.Holds(looked)
	unsteady := !vs.steady(names, looked.names)
	for _, v := range a.variables {
		v.tested = true
	}
	if len(names) == 1 && names[0] == a.variables[0].name {
		a.against = a.variables[0].clues.compared(t)
	}
	exact := len(names) == 0 || a.against != nil
	if !exact {
		vs.guessInJSON(t)
		for _, v := range a.variables {
			v.clues.guess(t)
			for _, other := range a.variables {
				if other != v && !slices.Contains(v.clues.partners, &other.clues) {
					v.clues.partners = append(v.clues.partners, &other.clues)
				}
			}
		}
	}
	a.exact = exact && !unsteady
	if !exact && !unsteady {
		a.outcome = vs.add(t.String())
		a.outcome.values = []value{{text: "true", set: true}, {}}
		a.outcome.starts = []int{0, 1}
		for _, v := range a.variables {
			v.outcomes = append(v.outcomes, a.outcome)
		}
	}
	return a
}

// compared notes and returns the constant that a test compares its one variable
// with. It returns nil for any other kind of test.
func (c *clues) compared(t *condition.Term) *constant {
	op := t.Op
	if op == condition.Equation {
		op = t.Text
	}
	switch op {
	case condition.Variable:
		c.pin("true")
		return &constant{text: "true"}
	case "exists", "not_exist":
		if t.Args[0].Op != condition.Variable {
			return nil
		}
		return &constant{}
	case "==", "!=", "<", "<=", ">", ">=":
	default:
		return nil
	}
	subject, other := t.Args[0], t.Args[1]
	if subject.Op != condition.Variable {
		subject, other = other, subject
	}
	equality, number := op == "==" || op == "!=", decimal(other.Text)
	switch {
	case subject.Op != condition.Variable:
		return nil
	case equality && (other.Op == condition.Text || other.Op == condition.Truth):
		c.pin(other.Text)
		return &constant{text: other.Text}
	case number != nil && (other.Op == condition.Number || other.Op == condition.Text && t.Op == condition.Equation):
		c.numbers = append(c.numbers, number)
		return &constant{number: number}
	case other.Op == condition.Nil:
		return &constant{}
	default:
		return nil
	}
}

// cases returns the ways in which the formula turns out as wanted. For a proof
// they leave none out; for an example each one is certain.
func (f *formula) cases(holds, proving bool) []filters {
	key := [2]bool{holds, proving}
	if known, ok := f.known[key]; ok {
		return known
	}
	var cases []filters
	switch {
	case f.given != nil:
		cases = f.given
	case f.atom != nil:
		cases = f.atom.cases(holds, proving)
	case f.op == condition.Not:
		cases = f.parts[0].cases(!holds, proving)
	case (f.op == condition.All) == holds:
		cases = []filters{nil}
		for _, part := range f.parts {
			cases = bounded(product(cases, part.cases(holds, proving)), proving)
		}
	default:
		for _, part := range f.parts {
			cases = union(cases, part.cases(holds, proving))
		}
	}
	if f.known == nil {
		f.known = map[[2]bool][]filters{}
	}
	f.known[key] = bounded(cases, proving)
	return f.known[key]
}

func bounded(cases []filters, proving bool) []filters {
	switch {
	case len(cases) <= maxCases:
		return cases
	case proving:
		return []filters{nil}
	default:
		return cases[:maxCases]
	}
}

func product(left, right []filters) (cases []filters) {
	for _, a := range left {
		for _, b := range right {
			cases = append(cases, slices.Concat(a, b))
		}
	}
	return cases
}

// union joins cases that filter only the same variable, so that a list of values is one case.
func union(cases, more []filters) []filters {
	for _, added := range more {
		index := slices.IndexFunc(cases, func(c filters) bool { return len(c) == 1 && len(added) == 1 && c[0].variable == added[0].variable })
		if index < 0 {
			cases = append(cases, added)
			continue
		}
		old := cases[index][0]
		cases[index] = filters{{old.variable, new(big.Int).Or(old.keeps, added[0].keeps)}}
	}
	return cases
}

func newFilter(v *variable, keep func(index int) bool) *filter {
	return &filter{v, bitsWhere(len(v.values), keep)}
}

// A sampleScope gives variables one value each.
type sampleScope map[string]value

func (s sampleScope) Lookup(name string) (string, bool) {
	return template.Resolve(name, func(name string) (string, bool) { return s[name].text, s[name].set }, template.Locale{})
}

func (a *atom) cases(holds, proving bool) []filters {
	switch {
	case a.against != nil && (a.exact || !proving):
		return a.comparisonCases(holds)
	case a.exact || !proving:
		tries := 40 * maxCases
		return a.enumerate(holds, sampleScope{}, nil, &tries)
	case a.outcome == nil:
		return []filters{nil}
	}
	remembered := filters{newFilter(a.outcome, func(i int) bool { return a.outcome.values[i].set == holds })}
	if v := a.variables[0]; len(a.variables) == 1 {
		remembered = append(remembered, newFilter(v, func(i int) bool {
			return !v.values[i].pinned || a.test.Holds(sampleScope{v.name: v.values[i]}) == holds
		}))
	}
	return []filters{remembered}
}

func (a *atom) comparisonCases(holds bool) []filters {
	v := a.variables[0]
	if a.passed == nil {
		a.passed = a.valuesThatPass(v)
	}
	keeps := a.passed
	if !holds {
		all := new(big.Int).Sub(bitsOf(len(v.values)), big.NewInt(1))
		keeps = all.AndNot(all, a.passed)
	}
	if keeps.Sign() == 0 {
		return nil
	}
	return []filters{{{v, keeps}}}
}

// valuesThatPass evaluates the test once for the values below its constant, once
// for those at it and once for those above, since a variable may have thousands.
func (a *atom) valuesThatPass(v *variable) *big.Int {
	const below, at, above = 0, 1, 2
	var tried, passes [above + 1]bool
	text, rank := v.find(a.against.text), -1
	if a.against.number != nil {
		rank, _ = slices.BinarySearchFunc(v.numbers, a.against.number, (*big.Rat).Cmp)
	}
	evaluate := func(i int) bool { return a.test.Holds(sampleScope{v.name: v.values[i]}) }
	return bitsWhere(len(v.values), func(i int) bool {
		side := below
		switch {
		case i == v.unset(), rank >= 0 && v.ranks[i] < 0:
			return evaluate(i)
		case rank >= 0:
			side = at + cmp.Compare(v.ranks[i], rank)
		case i == text:
			side = at
		}
		if !tried[side] {
			tried[side] = true
			passes[side] = evaluate(i)
		}
		return passes[side]
	})
}

// enumerate fixes each variable but the last to one value in turn, and filters the last.
func (a *atom) enumerate(holds bool, scope sampleScope, fixed filters, tries *int) (cases []filters) {
	if len(a.variables) == 0 {
		if a.test.Holds(scope) == holds {
			return []filters{nil}
		}
		return nil
	}
	v := a.variables[len(fixed)]
	if len(fixed) == len(a.variables)-1 {
		*tries -= len(v.values)
		last := newFilter(v, func(i int) bool {
			scope[v.name] = v.values[i]
			return a.test.Holds(scope) == holds
		})
		if last.keeps.Sign() == 0 {
			return nil
		}
		return []filters{append(slices.Clip(fixed), last)}
	}
	for index := 0; index < len(v.values) && *tries > 0; index++ {
		scope[v.name] = v.values[index]
		only := newFilter(v, func(i int) bool { return i == index })
		cases = append(cases, a.enumerate(holds, scope, append(slices.Clip(fixed), only), tries)...)
	}
	return cases
}
