package condition

import (
	"strconv"
	"strings"
)

// An Expression is a value in the language of `when`. It is safe for concurrent use.
type Expression struct {
	source string
	term   *Term
	value  expression
}

// NewExpression compiles what a node's compute gives a variable.
func NewExpression(source string) (*Expression, error) {
	term, err := parse(source, (*whenParser).term)
	if err != nil {
		return nil, err
	}
	return &Expression{strings.TrimSpace(source), term, expressionOf(term)}, nil
}

// Value returns the result. It is unset if a variable that it needs is, or if arithmetic meets text.
func (e *Expression) Value(scope Scope) (value string, set bool) {
	result := e.value(scope)
	return result.text, result.set
}

// Term returns what the expression was compiled from.
func (e *Expression) Term() *Term { return e.term }

// IsTest reports whether the result is always true or false.
func (e *Expression) IsTest() bool {
	return e.term.Op != Truth && typeOf(e.term) == typeTruth && e.term.Op != "??" && e.term.Op != "?:"
}

// Branches returns the test that the expression turns on, or nil, and what it gives if that holds and if not.
func (e *Expression) Branches() (test *Term, outcomes []*Expression) {
	parts := e.term.Args
	if e.IsTest() {
		parts = []*Term{e.term, {Op: Truth, Text: "true"}, {Op: Truth, Text: "false"}}
	} else if e.term.Op != "?:" {
		return nil, nil
	}
	for _, outcome := range parts[1:] {
		outcomes = append(outcomes, &Expression{outcome.String(), outcome, expressionOf(outcome)})
	}
	return parts[0], outcomes
}

func (e *Expression) String() string { return e.source }

// withoutExponent spells a result as it would be typed, since it may be spoken or sent.
func withoutExponent(number string) string {
	parsed, _ := strconv.ParseFloat(number, 64) // it was formatted from a float
	if parsed == 0 {
		return "0" // and not -0
	}
	return strconv.FormatFloat(parsed, 'f', -1, 64)
}
