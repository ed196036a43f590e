package condition

import (
	"fmt"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/spell"
	"github.com/callflow/callflow/internal/core/template"
)

var (
	equationOperators = []string{"==", "!=", ">", ">=", "<", "<=", "contains", "not_contains", "exists", "not_exist"}

	equationTextTests = map[string]func(left, right string) bool{
		"==":           func(left, right string) bool { return left == right },
		"!=":           func(left, right string) bool { return left != right },
		"contains":     strings.Contains,
		"not_contains": func(left, right string) bool { return !strings.Contains(left, right) },
	}
)

// NewEquation compiles one of Retell's equations.
func NewEquation(equation Comparison) (*Condition, error) {
	operator := equation.Operator
	if !slices.Contains(equationOperators, operator) {
		return nil, fmt.Errorf("unknown operator %q; the operators are %s%s",
			operator, strings.Join(equationOperators, " "), spell.Hint(operator, equationOperators))
	}
	sides := []*Term{leftSide(equation.Left), sideOf(equation.Right)}
	if equation.Unary() {
		sides = []*Term{leftSide(strings.TrimSpace(equation.Left))}
	}
	return newCondition(equation.String(), &Term{Op: Equation, Text: operator, Args: sides}), nil
}

// leftSide reads text without braces as a variable's name, as real flows often mean it.
func leftSide(source string) *Term {
	name := strings.TrimSpace(source)
	if name == "" || strings.Contains(source, "{{") {
		return sideOf(source)
	}
	return &Term{Op: Variable, Text: name, Args: []*Term{{Op: Text, Text: source}}}
}

func sideOf(source string) *Term {
	typed := &Term{Op: Text, Text: source}
	names := template.New(source).Names()
	if len(names) == 0 {
		return typed
	}
	inner, opens := strings.CutPrefix(source, "{{")
	inner, closes := strings.CutSuffix(inner, "}}")
	if opens && closes && strings.TrimSpace(inner) == names[0] {
		return &Term{Op: Variable, Text: names[0], Args: []*Term{typed}}
	}
	mixed := &Term{Op: Template, Text: source}
	for _, name := range names {
		mixed.Args = append(mixed.Args, &Term{Op: Variable, Text: name})
	}
	return mixed
}

// typed returns a side of an equation as its author wrote it.
func typed(side *Term) string {
	if side.Op == Variable {
		return side.Args[0].Text
	}
	return side.Text
}

func equationTest(equation *Term) test {
	operator := equation.Text
	if len(equation.Args) == 1 {
		return existenceTest(equation.Args[0], operator == "exists")
	}
	left := sideText(equation.Args[0])
	right := sideText(equation.Args[1])
	if holds := equationTextTests[operator]; holds != nil {
		return func(scope Scope) bool { return holds(left(scope), right(scope)) }
	}
	satisfies := orderings[operator]
	return func(scope Scope) bool {
		order, numeric := compareNumbers(left(scope), right(scope))
		return numeric && satisfies(order)
	}
}

func sideText(side *Term) func(Scope) string {
	source := typed(side)
	switch side.Op {
	case Variable:
		return func(scope Scope) string {
			if value, set := scope.Lookup(side.Text); set {
				return value
			}
			return source
		}
	case Template:
		mixed := template.New(source)
		return func(scope Scope) string { return mixed.Render(scope.Lookup) }
	default:
		return func(Scope) string { return source }
	}
}

func existenceTest(side *Term, want bool) test {
	named := template.New(typed(side))
	return func(scope Scope) bool {
		_, set := scope.Lookup(named.AsName(scope.Lookup))
		return set == want
	}
}
