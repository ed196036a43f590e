// Package condition compiles the tests on a flow's edges: `when` expressions
// and Retell's equations.
//
// Both are parsed to a [Term], and the term is all that is evaluated. The search
// reads the same terms, so a proof and a call cannot disagree.
package condition

import "strings"

// A Scope gives the values of variables.
type Scope interface {
	Lookup(name string) (value string, set bool)
}

// A Condition is a test of the variables that needs no model. It is safe for concurrent use.
type Condition struct {
	source string
	term   *Term
	holds  test
}

func newCondition(source string, term *Term) *Condition {
	return &Condition{source, term, testOf(term)}
}

// FromTerm compiles a test that is part of another condition.
func FromTerm(term *Term) *Condition { return newCondition(term.String(), term) }

// Holds reports whether the condition is true.
func (c *Condition) Holds(scope Scope) bool { return c.holds(scope) }

// Term returns what the condition was compiled from.
func (c *Condition) Term() *Term { return c.term }

// String returns the condition as transcripts show it.
func (c *Condition) String() string { return c.source }

// DecidedBy returns a condition that reads the same, but takes its outcome from decide.
func (c *Condition) DecidedBy(decide func(Scope) bool) *Condition {
	return &Condition{c.source, c.term, decide}
}

// Join returns a condition that needs [All] or [Any] of the given ones. An empty list is false.
func Join(joiner string, conditions []*Condition) *Condition {
	switch len(conditions) {
	case 0:
		return newCondition("", operation(Any))
	case 1:
		return conditions[0]
	}
	joined := operation(joiner)
	var sources []string
	for _, condition := range conditions {
		joined.Args = append(joined.Args, condition.term)
		sources = append(sources, condition.source)
	}
	return newCondition(strings.Join(sources, " "+joiner+" "), joined)
}

// ComparedWithBlank returns the variables that the condition, which may be nil, tests for being "" or not.
func (c *Condition) ComparedWithBlank() (names []string) {
	if c == nil {
		return nil
	}
	c.term.Walk(func(t *Term) {
		operator := t.Op
		if operator == Equation {
			operator = t.Text
		}
		if operator != "==" && operator != "!=" {
			return
		}
		for side, operand := range t.Args {
			if other := t.Args[1-side]; operand.Op == Variable && other.Op == Text && other.Text == "" {
				names = append(names, operand.Text)
			}
		}
	})
	return names
}
