package search

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// maxCombinations bounds the operands' samples that one calculation is tried on.
const maxCombinations = 4096

// dropped stands for the index of a sample, where the variable is left unset.
const dropped = -1

// A computedCase is one way in which a computation turns out.
type computedCase struct {
	guards []Guard
	change *change
	// odd says that it only may, for values that no sample spells.
	odd bool
}

// computedSteps are the steps of a state in which a node's next assignment is due.
// The outline has none: a condition on the operands picks the result, as it picks an edge.
func (state *State) computedSteps(withOdd bool) (steps []*Step) {
	g := state.in
	due := g.computations[state.Node]
	c := due[len(due)-state.assignments]
	after := state.place
	after.assignments--
	if c.cases == nil {
		c.cases = c.findCases()
	}
	for _, one := range c.cases {
		if withOdd || !one.odd {
			g.built++
			steps = append(steps, &Step{
				From: state, To: g.stateAt(after), Assigns: c.target.name, Guards: one.guards, odd: one.odd,
				move: noMove, changes: withOutcomes([]*change{one.change}),
			})
		}
	}
	return steps
}

func (c *computation) findCases() (cases []computedCase) {
	if c.arms != nil {
		for _, arm := range c.arms {
			cases = append(cases, arm.casesFor(c.target)...)
		}
		return cases
	}
	// No condition reads it, so it matters only whether it is set.
	if _, set := c.whole.Value(&recorder{}); !set && len(c.whole.operands) == 0 {
		return []computedCase{{change: c.target.storing(nil, true)}}
	}
	return []computedCase{{change: c.target.storing(c.target.where(isSet), len(c.whole.operands) > 0)}}
}

// storing returns the change that stores one of some samples or, if it may, drops the value.
func (v *variable) storing(samples []int, mayDrop bool) *change {
	return &change{variable: v, owner: byModel, stores: samples, anyOf: samples, optional: mayDrop, drops: func(int32) bool { return true }}
}

// A result is what a calculation gives: one of some samples, or perhaps no value.
type result struct {
	samples []int
	mayDrop bool
	odd     bool
}

// A tally groups the combinations of operands by their result.
type tally struct {
	results []result
	cases   [][]filters
	indexes map[string]int
}

func (t *tally) add(r result, combination filters) {
	key := fmt.Sprint(r)
	index, known := t.indexes[key]
	if !known {
		index = len(t.results)
		t.indexes[key] = index
		t.results, t.cases = append(t.results, r), append(t.cases, nil)
	}
	cases := t.cases[index]
	if last := len(combination) - 1; len(cases) > 0 && last >= 0 && slices.Equal(cases[len(cases)-1][:last], combination[:last]) {
		merged := cases[len(cases)-1]
		merged[last] = &filter{combination[last].variable, new(big.Int).Or(merged[last].keeps, combination[last].keeps)}
		return
	}
	t.cases[index] = append(cases, slices.Clone(combination))
}

func (c *calculation) casesFor(target *variable) (cases []computedCase) {
	t := &tally{indexes: map[string]int{}}
	anything := result{target.where(isSet), true, true}
	left := maxCombinations
	c.combine(sampleScope{}, nil, &left, func(scope sampleScope, combination filters) {
		text, set := c.Value(scope)
		sample, sure := target.standingFor(text, set)
		if sample == dropped {
			t.add(result{mayDrop: true}, combination)
		} else {
			t.add(result{samples: []int{sample}}, combination)
		}
		if !sure || !c.decidedBy(scope, target) {
			t.add(c.bounds(scope, target, anything), combination)
		}
	})
	for i, r := range t.results {
		guards := append(slices.Clip(c.guards), Guard{Holds: true, formula: &formula{given: t.cases[i]}})
		cases = append(cases, computedCase{guards, target.storing(r.samples, r.mayDrop), r.odd})
	}
	if left <= 0 {
		cases = append(cases, computedCase{c.guards, target.storing(anything.samples, true), true})
	}
	return cases
}

// combine visits the combinations of the operands' samples, while any are left.
func (c *calculation) combine(scope sampleScope, fixed filters, left *int, visit func(sampleScope, filters)) {
	if len(fixed) == len(c.operands) {
		*left--
		visit(scope, fixed)
		return
	}
	v := c.operands[len(fixed)]
	for index := 0; index < len(v.values) && *left > 0; index++ {
		scope[v.name] = v.values[index]
		c.combine(scope, append(slices.Clip(fixed), &filter{v, bitsOf(index)}), left, visit)
	}
}

// decidedBy reports whether the samples' result stands for that of every value which they stand for.
func (c *calculation) decidedBy(scope sampleScope, target *variable) bool {
	if c.copies() && c.operands[0].clues.tellsApartAllOf(&target.clues) {
		return true
	}
	return c.steady && !slices.ContainsFunc(c.operands, func(v *variable) bool { return !scope[v.name].pinned })
}

// bounds narrows what may come of a counter that has passed its pinned values: it only goes further.
func (c *calculation) bounds(scope sampleScope, target *variable, anything result) result {
	stride := c.stride()
	if stride == nil || c.operands[0] != target || !c.steady || !target.clues.comparesSmallNumbers() {
		return anything
	}
	from, sure := target.rangeOf(scope[target.name].text)
	if !sure {
		return anything
	}
	if from == noNumber {
		return result{mayDrop: true, odd: true}
	}
	return result{odd: true, samples: target.where(func(sample value) bool {
		to, _ := target.rangeOf(sample.text)
		return sample.set && to != noNumber && (to-from)*stride.Sign() >= 0 && (stride.Sign() != 0 || to == from)
	})}
}

// comparesSmallNumbers reports whether there are numbers, and arithmetic rounds no value across one.
func (c *clues) comparesSmallNumbers() bool {
	const longest = 12
	return len(c.numbers) > 0 && !slices.ContainsFunc(c.numbers, func(number *big.Rat) bool { return len(spelt(number)) > longest })
}

const noNumber = -1

// rangeOf counts a value's place among the numbers that the variable is compared with: below the
// first, at it, between two and so on. It is not sure of a number that is no plain decimal.
func (v *variable) rangeOf(text string) (place int, sure bool) {
	if len(v.clues.numbers) == 0 {
		return noNumber, true
	}
	number := decimal(text)
	if number == nil {
		_, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		return noNumber, err != nil
	}
	below, equal := slices.BinarySearchFunc(v.clues.numbers, number, (*big.Rat).Cmp)
	if equal {
		return 2*below + 1, true
	}
	return 2 * below, true
}

// standingFor returns the sample that no exact test can tell from a value.
func (v *variable) standingFor(text string, set bool) (sample int, sure bool) {
	if !set {
		return dropped, true
	}
	if index := v.find(text); index >= 0 {
		return index, true
	}
	place, sure := v.rangeOf(text)
	alike := slices.IndexFunc(v.values, func(other value) bool {
		otherPlace, otherSure := v.rangeOf(other.text)
		return !other.pinned && otherSure && otherPlace == place
	})
	return max(alike, 0), sure && alike >= 0
}
