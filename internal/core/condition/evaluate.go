package condition

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
)

// A test is a compiled term that holds or does not, and an expression one that has a value.
type (
	test       func(Scope) bool
	expression func(Scope) operand
)

// An operand is the value of part of a condition. Numbers keep their digits,
// so that a long id is compared without rounding.
type operand struct {
	text string
	set  bool
}

// A valueType is what a term yields, as far as is known before it runs.
type valueType uint8

const (
	typeVariable valueType = iota // text that counts as a number beside a number
	typeText
	typeNumber
	typeTruth
	typeNil
)

func typeOf(t *Term) valueType {
	switch t.Op {
	case Variable:
		return typeVariable
	case Text:
		return typeText
	case Number, "-", "*", "/", "%":
		return typeNumber
	case Nil:
		return typeNil
	case "+":
		if typeOf(t.Args[0]) == typeText || typeOf(t.Args[1]) == typeText {
			return typeText
		}
		return typeNumber
	case "??":
		return typeOf(t.Args[1])
	case "?:":
		if then := typeOf(t.Args[1]); then == typeOf(t.Args[2]) {
			return then
		}
		return typeVariable
	}
	if f, known := functions[t.Op]; known {
		return f.yields
	}
	return typeTruth
}

var textTests = map[string]func(a, b string) bool{
	"contains": strings.Contains, "startsWith": strings.HasPrefix, "endsWith": strings.HasSuffix,
}

// testOf compiles a term as a test. A value holds when it is "true".
func testOf(t *Term) test {
	switch t.Op {
	case All, Any:
		return junctionTest(t)
	case Not:
		holds := testOf(t.Args[0])
		return func(scope Scope) bool { return !holds(scope) }
	case Equation:
		return equationTest(t)
	case "==", "!=", "<", "<=", ">", ">=":
		return comparisonTest(t)
	case "contains", "startsWith", "endsWith":
		return textTest(t)
	case "matches":
		return patternTest(t)
	case In:
		return membershipTest(t)
	case "exists":
		subject := expressionOf(t.Args[0])
		return func(scope Scope) bool { return subject(scope).set }
	default:
		value := expressionOf(t)
		return func(scope Scope) bool { return value(scope).text == "true" }
	}
}

func junctionTest(t *Term) test {
	var parts []test
	for _, arg := range t.Args {
		parts = append(parts, testOf(arg))
	}
	deciding := t.Op == Any // the outcome of one part that decides the whole
	return func(scope Scope) bool {
		for _, holds := range parts {
			if holds(scope) == deciding {
				return deciding
			}
		}
		return !deciding
	}
}

func comparisonTest(t *Term) test {
	left, right := expressionOf(t.Args[0]), expressionOf(t.Args[1])
	types := []valueType{typeOf(t.Args[0]), typeOf(t.Args[1])}
	satisfies := orderings[t.Op]
	equal, unequal := t.Op == "==", t.Op == "!="
	ordering := !equal && !unequal
	switch {
	case slices.Contains(types, typeNil):
		return func(scope Scope) bool { return !ordering && (left(scope).set == right(scope).set) == equal }
	case slices.Contains(types, typeNumber), ordering && !slices.Contains(types, typeText):
		return func(scope Scope) bool {
			order, numeric := compareNumbers(left(scope).text, right(scope).text)
			return numeric && satisfies(order)
		}
	default:
		return func(scope Scope) bool {
			a, b := left(scope), right(scope)
			if !a.set || !b.set {
				return unequal
			}
			return satisfies(strings.Compare(a.text, b.text))
		}
	}
}

func textTest(t *Term) test {
	left, right := expressionOf(t.Args[0]), expressionOf(t.Args[1])
	holds := textTests[t.Op]
	return func(scope Scope) bool {
		a, b := left(scope), right(scope)
		return a.set && b.set && holds(a.text, b.text)
	}
}

// membershipTest compares each item as == would.
func membershipTest(t *Term) test {
	wanted, list := expressionOf(t.Args[0]), expressionOf(t.Args[1])
	numeric := typeOf(t.Args[0]) == typeNumber
	return func(scope Scope) bool {
		value := wanted(scope)
		return value.set && slices.ContainsFunc(document.ItemsIn(list(scope).text), func(item string) bool {
			if numeric {
				order, comparable := compareNumbers(value.text, item)
				return comparable && order == 0
			}
			return item == value.text
		})
	}
}

func patternTest(t *Term) test {
	subject := expressionOf(t.Args[0])
	pattern := regexp.MustCompile(t.Args[1].Text) // the parser has checked it
	return func(scope Scope) bool {
		value := subject(scope)
		return value.set && pattern.MatchString(value.text)
	}
}

// expressionOf compiles a term as a value. That of a test is "true" or "false".
func expressionOf(t *Term) expression {
	switch t.Op {
	case Variable:
		name := t.Text
		return func(scope Scope) operand {
			text, set := scope.Lookup(name)
			return operand{text, set}
		}
	case Text, Number, Truth, Nil:
		constant := operand{t.Text, t.Op != Nil}
		return func(Scope) operand { return constant }
	case "+", "-", "*", "/", "%":
		if typeOf(t) == typeText {
			return concatenation(t)
		}
		return calculation(t)
	case "??":
		return fallback(t)
	case "?:":
		return choice(t)
	}
	if f, known := functions[t.Op]; known {
		return f.of(expressionOf(t.Args[0]))
	}
	holds := testOf(t)
	return func(scope Scope) operand { return operand{strconv.FormatBool(holds(scope)), true} }
}

func concatenation(t *Term) expression {
	left, right := expressionOf(t.Args[0]), expressionOf(t.Args[1])
	return func(scope Scope) operand {
		a, b := left(scope), right(scope)
		return operand{a.text + b.text, a.set && b.set}
	}
}

var arithmetic = map[string]func(a, b float64) float64{
	"+": func(a, b float64) float64 { return a + b },
	"-": func(a, b float64) float64 { return a - b },
	"*": func(a, b float64) float64 { return a * b },
	"/": func(a, b float64) float64 { return a / b },
	"%": math.Mod,
}

func calculation(t *Term) expression {
	left, right := expressionOf(t.Args[0]), expressionOf(t.Args[1])
	operate := arithmetic[t.Op]
	return func(scope Scope) operand {
		a, leftOK := parseNumber(left(scope).text)
		b, rightOK := parseNumber(right(scope).text)
		if !leftOK || !rightOK {
			return operand{}
		}
		return rounded(operate(a, b))
	}
}

// rounded drops the noise of binary arithmetic, so that 0.1 + 0.2 equals 0.3.
func rounded(number float64) operand {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return operand{}
	}
	return operand{withoutExponent(strconv.FormatFloat(number, 'g', exactDigits, 64)), true}
}

func fallback(t *Term) expression {
	first, second := expressionOf(t.Args[0]), expressionOf(t.Args[1])
	return func(scope Scope) operand {
		if value := first(scope); value.set {
			return value
		}
		return second(scope)
	}
}

func choice(t *Term) expression {
	holds := testOf(t.Args[0])
	then, otherwise := expressionOf(t.Args[1]), expressionOf(t.Args[2])
	return func(scope Scope) operand {
		if holds(scope) {
			return then(scope)
		}
		return otherwise(scope)
	}
}
