package condition

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/callflow/callflow/internal/core/document"
)

// A function takes one value. An unset value gives an unset result.
type function struct {
	yields valueType
	apply  func(string) operand
}

var functions = map[string]function{
	"lower":  onText(typeText, strings.ToLower),
	"upper":  onText(typeText, strings.ToUpper),
	"trim":   onText(typeText, strings.TrimSpace),
	"string": onText(typeText, unchanged),
	"float":  onText(typeNumber, unchanged),
	"len":    onText(typeNumber, length),
	"int":    onNumber(math.Trunc),
	"abs":    onNumber(math.Abs),
	"round":  onNumber(math.Round),
	"floor":  onNumber(math.Floor),
	"ceil":   onNumber(math.Ceil),
}

func unchanged(text string) string { return text }

// length counts the items of a list, and the characters of any other text.
func length(text string) string {
	if list := document.ListIn(text); list != nil {
		return strconv.Itoa(len(list.Items))
	}
	return strconv.Itoa(utf8.RuneCountInString(text))
}

func onText(yields valueType, change func(string) string) function {
	return function{yields, func(text string) operand { return operand{change(text), true} }}
}

func onNumber(change func(float64) float64) function {
	return function{typeNumber, func(text string) operand {
		if number, ok := parseNumber(text); ok {
			return rounded(change(number))
		}
		return operand{}
	}}
}

func (f function) of(argument expression) expression {
	return func(scope Scope) operand {
		if value := argument(scope); value.set {
			return f.apply(value.text)
		}
		return operand{}
	}
}
