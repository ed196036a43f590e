package globals

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/spell"
	"github.com/callflow/callflow/internal/term"
)

// A Condition is a test of the variables that needs no model.
type Condition struct {
	source string
	shape
	holds func(Scope) bool
}

// Holds reports whether the condition is true.
func (c *Condition) Holds(scope Scope) bool { return c.holds(scope) }

// String returns the condition as transcripts show it.
func (c *Condition) String() string { return c.source }

var equationOperators = []string{"==", "!=", ">", ">=", "<", "<=", "contains", "not_contains", "exists", "not_exist"}

// NewEquation compiles one of Retell's equations.
func NewEquation(left, operator, right string) (*Condition, error) {
	leftSide, rightSide := NewTemplate(left), NewTemplate(right)
	if operator == "exists" || operator == "not_exist" {
		return &Condition{left + " " + operator, term.NewShape(equationTerm(left, operator, right)), existence(leftSide, operator == "exists")}, nil
	}
	var test func(a, b string) bool
	switch satisfies := orderings[operator]; {
	case operator == "==":
		test = func(a, b string) bool { return a == b }
	case operator == "!=":
		test = func(a, b string) bool { return a != b }
	case operator == "contains":
		test = strings.Contains
	case operator == "not_contains":
		test = func(a, b string) bool { return !strings.Contains(a, b) }
	case satisfies != nil:
		test = func(a, b string) bool {
			order, numeric := compareNumbers(a, b)
			return numeric && satisfies(order)
		}
	default:
		return nil, fmt.Errorf("unknown operator %q; the operators are %s%s", operator, strings.Join(equationOperators, " "), spell.Hint(operator, equationOperators))
	}
	if !strings.Contains(left, "{{") {
		// Real flows often name the variable without braces.
		leftSide = &Template{left, []part{{text: left, name: strings.TrimSpace(left)}}}
	}
	return &Condition{left + " " + operator + " " + strconv.Quote(right), term.NewShape(equationTerm(left, operator, right)), func(scope Scope) bool {
		return test(leftSide.Render(scope.Lookup), rightSide.Render(scope.Lookup))
	}}, nil
}

func existence(left *Template, want bool) func(Scope) bool {
	trimmed := NewTemplate(strings.TrimSpace(left.source))
	return func(scope Scope) bool {
		name := trimmed.source
		if len(trimmed.parts) == 1 {
			if _, inner := trimmed.parts[0].resolve(scope.Lookup); inner != "" {
				name = inner
			}
		}
		_, set := scope.Lookup(name)
		return set == want
	}
}

// Join returns a condition that needs all of the given ones, or else any of
// them. An empty list is false.
func Join(all bool, conditions []*Condition) *Condition {
	if len(conditions) == 1 {
		return conditions[0]
	}
	sources := make([]string, len(conditions))
	for i, condition := range conditions {
		sources[i] = condition.source
	}
	separator := " || "
	if all {
		separator = " && "
	}
	return &Condition{strings.Join(sources, separator), term.NewShape(joinTerm(all, conditions)), func(scope Scope) bool {
		for _, condition := range conditions {
			if condition.holds(scope) != all {
				return !all
			}
		}
		return all && len(conditions) > 0
	}}
}
