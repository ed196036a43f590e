package globals

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"

	"github.com/callflow/callflow/internal/spell"
)

var (
	textTests = map[string]func(a, b string) bool{
		"contains": strings.Contains, "startsWith": strings.HasPrefix, "endsWith": strings.HasSuffix,
	}
	arithmetic = map[string]func(a, b float64) float64{
		"+": func(a, b float64) float64 { return a + b },
		"-": func(a, b float64) float64 { return a - b },
		"*": func(a, b float64) float64 { return a * b },
		"/": func(a, b float64) float64 { return a / b },
		"%": math.Mod,
	}
)

func formatNumber(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// rounded drops the noise of binary arithmetic, so that 0.1 + 0.2 equals 0.3.
func rounded(number float64) operand {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return operand{}
	}
	return operand{strconv.FormatFloat(number, 'g', exactDigits, 64), true}
}

func (c *whenCompiler) unary(node *ast.UnaryNode) expression {
	if node.Operator == "!" || node.Operator == "not" {
		holds := c.truth(node.Node)
		return truthOf(func(scope Scope) bool { return !holds(scope) })
	}
	if integer, ok := node.Node.(*ast.IntegerNode); ok {
		return constant(sortNumber, node.Operator+strconv.Itoa(integer.Value))
	}
	return calculate(arithmetic[node.Operator], constant(sortNumber, "0"), c.compile(node.Node))
}

func (c *whenCompiler) binary(node *ast.BinaryNode) expression {
	switch node.Operator {
	case "&&", "and":
		left, right := c.truth(node.Left), c.truth(node.Right)
		return truthOf(func(scope Scope) bool { return left(scope) && right(scope) })
	case "||", "or":
		left, right := c.truth(node.Left), c.truth(node.Right)
		return truthOf(func(scope Scope) bool { return left(scope) || right(scope) })
	case "in":
		return c.membership(node.Left, node.Right)
	case "matches":
		return c.matches(c.compile(node.Left), node.Right)
	}
	left, right := c.compile(node.Left), c.compile(node.Right)
	switch operator := node.Operator; {
	case orderings[operator] != nil:
		return truthOf(comparison(operator, left, right))
	case textTests[operator] != nil:
		test := textTests[operator]
		return truthOf(func(scope Scope) bool {
			a, b := left.eval(scope), right.eval(scope)
			return a.set && b.set && test(a.text, b.text)
		})
	case operator == "+" && (left.sort == sortText || right.sort == sortText):
		return expression{sortText, func(scope Scope) operand {
			a, b := left.eval(scope), right.eval(scope)
			return operand{a.text + b.text, a.set && b.set}
		}}
	case arithmetic[operator] != nil:
		return calculate(arithmetic[operator], left, right)
	case operator == "??":
		return expression{right.sort, func(scope Scope) operand {
			if a := left.eval(scope); a.set {
				return a
			}
			return right.eval(scope)
		}}
	default:
		return c.fail("the operator %s cannot be used in a condition", operator)
	}
}

func comparison(operator string, left, right expression) func(Scope) bool {
	satisfies, equality := orderings[operator], operator == "==" || operator == "!="
	either := func(of sort) bool { return left.sort == of || right.sort == of }
	switch {
	case either(sortNil):
		return func(scope Scope) bool {
			return equality && (left.eval(scope).set == right.eval(scope).set) == (operator == "==")
		}
	case either(sortNumber) || !equality && !either(sortText):
		return func(scope Scope) bool {
			order, numeric := compareNumbers(left.eval(scope).text, right.eval(scope).text)
			return numeric && satisfies(order)
		}
	default:
		return func(scope Scope) bool {
			a, b := left.eval(scope), right.eval(scope)
			if !a.set || !b.set {
				return operator == "!="
			}
			return satisfies(strings.Compare(a.text, b.text))
		}
	}
}

func calculate(operate func(a, b float64) float64, left, right expression) expression {
	return expression{sortNumber, func(scope Scope) operand {
		a, leftOK := parseNumber(left.eval(scope).text)
		b, rightOK := parseNumber(right.eval(scope).text)
		if !leftOK || !rightOK {
			return operand{}
		}
		return rounded(operate(a, b))
	}}
}

func (c *whenCompiler) membership(item, collection ast.Node) expression {
	if span, ok := collection.(*ast.BinaryNode); ok && span.Operator == ".." {
		above, below := comparison(">=", c.compile(item), c.compile(span.Left)), comparison("<=", c.compile(item), c.compile(span.Right))
		return truthOf(func(scope Scope) bool { return above(scope) && below(scope) })
	}
	list, ok := collection.(*ast.ArrayNode)
	if !ok || len(list.Nodes) == 0 {
		return c.fail(`"in" needs a list such as ["a", "b"] or a range such as 1..5; use "contains" for text`)
	}
	var tests []func(Scope) bool
	for _, member := range list.Nodes {
		tests = append(tests, comparison("==", c.compile(item), c.compile(member)))
	}
	return truthOf(func(scope Scope) bool {
		return slices.ContainsFunc(tests, func(equal func(Scope) bool) bool { return equal(scope) })
	})
}

func (c *whenCompiler) matches(subject expression, pattern ast.Node) expression {
	literal, ok := pattern.(*ast.StringNode)
	if !ok {
		return c.fail(`"matches" needs its pattern in quotes; a variable is never read as a pattern`)
	}
	compiled, err := regexp.Compile(literal.Value)
	if err != nil {
		return c.fail("%w", err)
	}
	return truthOf(func(scope Scope) bool {
		value := subject.eval(scope)
		return value.set && compiled.MatchString(value.text)
	})
}

// A function takes one value. An unset value gives an unset result.
type function struct {
	sort  sort
	apply func(string) operand
}

func onText(change func(string) string) function {
	return function{sortText, func(text string) operand { return operand{change(text), true} }}
}

func onNumber(change func(float64) float64) function {
	return function{sortNumber, func(text string) operand {
		if number, ok := parseNumber(text); ok {
			return rounded(change(number))
		}
		return operand{}
	}}
}

var functions = map[string]function{
	"lower": onText(strings.ToLower), "upper": onText(strings.ToUpper), "trim": onText(strings.TrimSpace),
	"string": onText(func(text string) string { return text }),
	"float":  {sortNumber, func(text string) operand { return operand{text, true} }},
	"int":    onNumber(math.Trunc), "abs": onNumber(math.Abs), "round": onNumber(math.Round),
	"floor": onNumber(math.Floor), "ceil": onNumber(math.Ceil),
	"len": {sortNumber, func(text string) operand { return operand{strconv.Itoa(utf8.RuneCountInString(text)), true} }},
}

func (c *whenCompiler) call(name string, arguments []ast.Node) expression {
	f, known := functions[name]
	if !known && name != "exists" {
		names := append([]string{"exists"}, slices.Sorted(maps.Keys(functions))...)
		return c.fail("unknown function %s; the functions are %s%s", name, strings.Join(names, ", "), spell.Hint(name, names))
	}
	if len(arguments) != 1 {
		return c.fail("%s takes one argument, not %d", name, len(arguments))
	}
	argument := c.compile(arguments[0])
	if name == "exists" {
		if quoted, ok := arguments[0].(*ast.StringNode); ok {
			argument = variable(quoted.Value)
		}
		return truthOf(func(scope Scope) bool { return argument.eval(scope).set })
	}
	return expression{f.sort, func(scope Scope) operand {
		if value := argument.eval(scope); value.set {
			return f.apply(value.text)
		}
		return operand{}
	}}
}
