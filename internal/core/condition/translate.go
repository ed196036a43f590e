package condition

import (
	"slices"
	"strings"
)

// maxComparisons is the most that Retell takes on one edge.
const maxComparisons = 50

// A Group is the equations of one of Retell's edges. Joiner is All or Any.
type Group struct {
	Joiner    string
	Equations []Comparison
}

// String returns the group as ParseEquations reads it.
func (g Group) String() string {
	parts := make([]string, len(g.Equations))
	for i, equation := range g.Equations {
		parts[i] = equation.String()
	}
	return strings.Join(parts, " "+g.Joiner+" ")
}

// Translate returns edges of equations of which one holds exactly when the
// `when` condition does, or nil if there are no such edges.
func Translate(when *Term) []Group {
	cases := alternatives(when, true)
	if len(cases) > 1 && !slices.ContainsFunc(cases, func(one []Comparison) bool { return len(one) > 1 }) {
		return []Group{{Any, slices.Concat(cases...)}}
	}
	var groups []Group
	for _, one := range cases {
		groups = append(groups, Group{All, one})
	}
	return groups
}

// alternatives returns the cases in which a test comes out as want. In each,
// all the comparisons hold.
func alternatives(test *Term, want bool) [][]Comparison {
	switch test.Op {
	case Not:
		return alternatives(test.Args[0], !want)
	case All, Any:
		return combine(test.Args, want, (test.Op == All) == want)
	case Variable:
		return compare("==", test, &Term{Op: Text, Text: "true"}, want)
	case "exists":
		return compare("!=", test.Args[0], &Term{Op: Nil}, want)
	case "==", "!=", "<", "<=", ">", ">=", "contains":
		return compare(test.Op, test.Args[0], test.Args[1], want)
	default:
		return nil
	}
}

func combine(tests []*Term, want, all bool) (cases [][]Comparison) {
	for i, test := range tests {
		next := alternatives(test, want)
		if next == nil {
			return nil
		}
		if i == 0 || !all {
			cases = append(cases, next...)
		} else {
			var product [][]Comparison
			for _, first := range cases {
				for _, second := range next {
					product = append(product, slices.Concat(first, second))
				}
			}
			cases = product
		}
		if len(cases) > maxComparisons || slices.ContainsFunc(cases, func(one []Comparison) bool { return len(one) > maxComparisons }) {
			return nil
		}
	}
	return cases
}

var mirrored = map[string]string{"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

func compare(operator string, left, right *Term, want bool) [][]Comparison {
	if left.Op != Variable && right.Op == Variable && mirrored[operator] != "" {
		operator = mirrored[operator]
		left, right = right, left
	}
	a, b := side(left), side(right)
	if left.Op != Variable || a == "" || right.Op == Variable && b == "" || right.Op == Text && strings.Contains(b, "{{") {
		return nil
	}
	set, unset := Comparison{a, "exists", ""}, Comparison{a, "not_exist", ""}
	equality := operator == "==" || operator == "!="
	equal := (operator == "==") == want
	text := right.Op == Text || right.Op == Truth
	switch {
	case right.Op == Nil && equality && equal:
		return [][]Comparison{{unset}}
	case right.Op == Nil && equality:
		return [][]Comparison{{set}}
	case text && equality && equal:
		return [][]Comparison{{{a, "==", b}}}
	case text && equality:
		return [][]Comparison{{{a, "!=", b}}}
	case right.Op == Variable && equality && equal:
		return [][]Comparison{{set, {b, "exists", ""}, {a, "==", b}}}
	case right.Op == Variable && equality:
		return [][]Comparison{{unset}, {{b, "not_exist", ""}}, {{a, "!=", b}}}
	case text && operator == "contains":
		return containment(a, b, want)
	case !want || operator == "contains" || right.Op != Number && right.Op != Variable:
		return nil // no equation holds for a value that is not a number
	case operator == "==": // Retell's own == compares text
		return [][]Comparison{{{a, ">=", b}, {a, "<=", b}}}
	case operator == "!=":
		return [][]Comparison{{{a, "<", b}}, {{a, ">", b}}}
	default:
		return [][]Comparison{{{a, operator, b}}}
	}
}

// containment minds that an equation reads an unset variable as its own {{name}}.
func containment(variable, text string, want bool) [][]Comparison {
	switch matchesUnset := strings.Contains(variable, text); {
	case want && matchesUnset:
		return [][]Comparison{{{variable, "exists", ""}, {variable, "contains", text}}}
	case want:
		return [][]Comparison{{{variable, "contains", text}}}
	case matchesUnset:
		return [][]Comparison{{{variable, "not_exist", ""}}, {{variable, "not_contains", text}}}
	default:
		return [][]Comparison{{{variable, "not_contains", text}}}
	}
}

// side spells an operand; a name that no placeholder can hold gives "".
func side(operand *Term) string {
	const longestName = 190
	switch name := operand.Text; {
	case operand.Op != Variable:
		return operand.Text
	case name == "" || name != strings.TrimSpace(name) || strings.ContainsAny(name, "{}\n") || len(name) > longestName:
		return ""
	default:
		return "{{" + name + "}}"
	}
}
