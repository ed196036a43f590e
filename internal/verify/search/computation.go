package search

import (
	"math/big"
	"slices"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/usage"
)

const (
	// A counter is followed value by value this far past the largest number that it is compared with, up to mostCounted values.
	countedBeyond = 8
	mostCounted   = 128
	// copyDepth is through how many copies a variable learns what the last of them is compared with.
	copyDepth = 8
)

// A computation is one entry of a node's set or compute.
type computation struct {
	target *variable
	whole  *calculation
	// arms are the branches of its ?:, once a condition has turned out to depend on it.
	arms []*calculation
	// cases are nil until they are asked for.
	cases []computedCase
}

// A calculation gives a value from its operands, where its guards hold.
type calculation struct {
	graph.Assignment
	guards   []Guard
	operands []*variable
	// steady says that the operands' values alone decide the result.
	steady bool
}

func (vs *variableSet) newCalculation(assignment graph.Assignment, guards []Guard) *calculation {
	placeholders := usage.PlaceholdersOf(assignment)
	c := &calculation{Assignment: assignment, guards: guards, operands: vs.behind(placeholders)}
	looked := &recorder{}
	assignment.Value(looked)
	c.steady = vs.steady(placeholders, looked.names)
	return c
}

// studyAssignments notes what each node computes, and the constants that it stores.
func (vs *variableSet) studyAssignments(node *graph.Node) {
	for _, assignment := range node.Assignments {
		c := &computation{target: vs.named(assignment.Name), whole: vs.newCalculation(assignment, nil)}
		vs.computations[node] = append(vs.computations[node], c)
		c.target.computedBy = append(c.target.computedBy, c)
		c.target.pinIfConstant(c.whole)
	}
}

func (v *variable) pinIfConstant(c *calculation) {
	if text, set := c.Value(sampleScope{}); set && len(c.operands) == 0 {
		v.clues.pin(text)
	}
}

// followComputations takes apart those that a condition depends on, and gives their variables the samples that this needs.
func (vs *variableSet) followComputations() {
	var followed []*computation
	for queue := slices.Clone(vs.all); len(queue) > 0; queue = queue[1:] {
		for _, c := range queue[0].computedBy {
			if !c.target.tested || c.arms != nil {
				continue
			}
			c.arms = vs.armsOf(c.whole)
			followed = append(followed, c)
			for _, operand := range c.whole.operands {
				operand.tested = true
				queue = append(queue, operand)
			}
		}
	}
	for _, c := range followed {
		for _, arm := range c.arms {
			c.target.pinIfConstant(arm)
		}
	}
	for _, v := range vs.all {
		v.countAhead()
	}
	for range copyDepth {
		for _, c := range followed {
			c.passCluesBack()
		}
	}
}

// armsOf splits a calculation at its conditions, which the search then decides as it does an edge's.
func (vs *variableSet) armsOf(c *calculation) (arms []*calculation) {
	if c.Expression == nil {
		return []*calculation{c}
	}
	test, outcomes := c.Expression.Branches()
	if test == nil {
		return []*calculation{c}
	}
	decided := vs.compile(test)
	for i, outcome := range outcomes {
		guards := append(slices.Clip(c.guards), Guard{Holds: i == 0, formula: decided})
		arms = append(arms, vs.armsOf(vs.newCalculation(graph.Assignment{Expression: outcome}, guards))...)
	}
	return arms
}

// countAhead pins the values that a variable comes to by being computed from itself.
func (v *variable) countAhead() {
	var counting []*calculation
	for _, c := range v.computedBy {
		counting = append(counting, slices.DeleteFunc(slices.Clone(c.arms), func(arm *calculation) bool {
			return !slices.Equal(arm.operands, []*variable{v})
		})...)
	}
	if len(counting) == 0 {
		return
	}
	reached := []value{{}}
	for _, text := range v.clues.pinned {
		reached = append(reached, value{text: text, set: true})
	}
	most := len(reached) + min(len(counting)*(v.clues.largestNumber()+countedBeyond), mostCounted)
	for i := 0; i < len(reached) && len(reached) < most; i++ {
		for _, c := range counting {
			text, set := c.Value(sampleScope{v.name: reached[i]})
			if next := (value{text: text, set: true}); set && len(text) <= maxCaption && !slices.Contains(reached, next) {
				reached = append(reached, next)
				v.clues.pin(text)
			}
		}
	}
}

// largestNumber is the size of the largest number that tests mention, up to mostCounted.
func (c *clues) largestNumber() (largest int) {
	for _, number := range slices.Concat(c.numbers, each(slices.Concat(c.pinned, c.parts), decimal)) {
		if number != nil {
			size, _ := new(big.Rat).Abs(number).Float64()
			largest = max(largest, int(min(size, mostCounted)))
		}
	}
	return largest
}

// passCluesBack tells operands what the result is compared with.
func (c *computation) passCluesBack() {
	wanted := &c.target.clues
	for _, arm := range c.arms {
		for _, operand := range arm.operands {
			switch given := &operand.clues; {
			case operand == c.target:
			case arm.copies():
				given.takeOver(wanted)
			case !slices.Contains(given.partners, wanted):
				given.partners = append(given.partners, wanted)
				given.guess(arm.asTestOf(wanted))
			}
		}
	}
}

// asTestOf returns a term with the constants of the calculation, and those that its result is compared with.
func (c *calculation) asTestOf(wanted *clues) *condition.Term {
	test := &condition.Term{Op: condition.Any}
	if c.Expression != nil {
		test.Args = append(test.Args, c.Expression.Term())
	}
	for _, text := range append(each(wanted.numbers, spelt), wanted.parts...) {
		test.Args = append(test.Args, &condition.Term{Op: condition.Text, Text: text})
	}
	return test
}

// copies reports whether the result is the one operand's value.
func (c *calculation) copies() bool {
	if len(c.operands) != 1 || !c.steady {
		return false
	}
	if c.Expression != nil {
		return c.Expression.Term().Op == condition.Variable && c.Expression.Term().Text == c.operands[0].name
	}
	return c.Template.Root.Text == "{{"+c.operands[0].name+"}}"
}

// stride returns the whole number that a calculation adds to its one operand, or nil.
func (c *calculation) stride() *big.Rat {
	if c.Expression == nil || len(c.operands) != 1 {
		return nil
	}
	t := c.Expression.Term()
	if t.Op != "+" && t.Op != "-" {
		return nil
	}
	counter, step := t.Args[0], t.Args[1]
	if t.Op == "+" && counter.Op == condition.Number {
		counter, step = step, counter
	}
	if counter.Op == "??" && counter.Args[1].Op == condition.Number {
		counter = counter.Args[0]
	}
	stride := decimal(step.Text)
	if counter.Op != condition.Variable || counter.Text != c.operands[0].name || step.Op != condition.Number || stride == nil || !stride.IsInt() {
		return nil
	}
	if t.Op == "-" {
		stride.Neg(stride)
	}
	return stride
}

// behind returns the variables that placeholders read, each once.
func (vs *variableSet) behind(placeholders []string) (variables []*variable) {
	for _, placeholder := range placeholders {
		if v := vs.named(vs.known.Behind(placeholder)); !slices.Contains(variables, v) {
			variables = append(variables, v)
		}
	}
	return variables
}

// steady reports whether the samples of the variables behind the placeholders decide
// what they give. looked are the names that were really looked up.
func (vs *variableSet) steady(placeholders, looked []string) bool {
	unforeseen := slices.ContainsFunc(looked, func(name string) bool { return !slices.Contains(placeholders, name) })
	localised := slices.ContainsFunc(placeholders, func(placeholder string) bool {
		filters := template.ParseReference(placeholder).Filters
		return slices.ContainsFunc(filters, func(filter template.Filter) bool { return filter.Name != template.Default })
	})
	return !unforeseen && !localised && !slices.ContainsFunc(vs.behind(placeholders), func(v *variable) bool {
		return usage.NamesPlace(v.name) || usage.System(v.name) && (v.written || vs.defaults[v.name] != "")
	})
}
