package condition

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
)

const (
	exactDigits   = 15 // a float64 tells apart all decimals of this length
	longestNumber = 400
)

// parseNumber accepts a finite decimal, with spaces round it.
func parseNumber(text string) (float64, bool) {
	text = strings.TrimSpace(text)
	if len(text) > longestNumber {
		return 0, false
	}
	for i := range len(text) {
		// ParseFloat would also take Inf, NaN, hexadecimal and underscores.
		if c := text[i]; (c < '0' || c > '9') && c != '.' && c != '-' && c != '+' && c != 'e' && c != 'E' {
			return 0, false
		}
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil
}

// compareNumbers orders two decimals without rounding either.
func compareNumbers(left, right string) (order int, numeric bool) {
	if max(len(left), len(right)) <= exactDigits && isWhole(left) && isWhole(right) {
		return cmp.Or(cmp.Compare(len(left), len(right)), strings.Compare(left, right)), true
	}
	a, leftOK := parseNumber(left)
	b, rightOK := parseNumber(right)
	if !leftOK || !rightOK {
		return 0, false
	}
	if a != b || a == 0 || max(len(left), len(right)) <= exactDigits {
		return cmp.Compare(a, b), true
	}
	x, leftOK := new(big.Rat).SetString(strings.TrimSpace(left))
	y, rightOK := new(big.Rat).SetString(strings.TrimSpace(right))
	if !leftOK || !rightOK {
		return 0, true
	}
	return x.Cmp(y), true
}

// isWhole reports whether text is digits with no leading zero. Most numbers in
// a flow are, and those compare without being parsed.
func isWhole(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text == "0" || text != "" && text[0] != '0'
}

// orderings says, for each comparison, which orders satisfy it.
var orderings = map[string]func(order int) bool{
	"==": func(order int) bool { return order == 0 },
	"!=": func(order int) bool { return order != 0 },
	"<":  func(order int) bool { return order < 0 },
	"<=": func(order int) bool { return order <= 0 },
	">":  func(order int) bool { return order > 0 },
	">=": func(order int) bool { return order >= 0 },
}
