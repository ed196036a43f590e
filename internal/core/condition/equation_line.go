package condition

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A Comparison is one of Retell's equations, as a file holds it.
type Comparison struct{ Left, Operator, Right string }

// Unary reports whether the comparison has no right side.
func (c Comparison) Unary() bool { return c.Operator == "exists" || c.Operator == "not_exist" }

// String returns the comparison as ParseEquations reads it.
func (c Comparison) String() string {
	if c.Unary() {
		return c.Left + " " + c.Operator
	}
	return c.Left + " " + c.Operator + " " + strconv.Quote(c.Right)
}

var comparison = regexp.MustCompile(`^\s*(.*?[^\s=!<>])(?:\s+(exists|not_exist)|(?:\s*(==|!=|>=|<=|>|<)|\s+(contains|not_contains)\s)\s*("(?:[^"\\]|\\.)*"|[^"\s=&|][^"]*?))\s*(&&|\|\||$)`)

// ParseEquations reads equations written on one line, such as
// {{status}} == "paid" && {{total}} > 100. joiner is All or Any.
func ParseEquations(text string) (equations []Comparison, joiner string, err error) {
	for {
		parts := comparison.FindStringSubmatch(text)
		if parts == nil || strings.Contains(parts[1], All) || strings.Contains(parts[1], Any) {
			return nil, "", fmt.Errorf(`%.60q is not an equation such as {{status}} == "paid" or {{email}} exists`, strings.TrimSpace(text))
		}
		equation := Comparison{parts[1], parts[2] + parts[3] + parts[4], parts[5]}
		if strings.HasPrefix(equation.Right, `"`) {
			equation.Right, err = strconv.Unquote(parts[5])
			if err != nil {
				return nil, "", fmt.Errorf(`%s has an unknown escape; write a backslash as \\`, parts[5])
			}
		}
		equations, text = append(equations, equation), text[len(parts[0]):]
		switch next := parts[6]; {
		case next == "" && joiner == "":
			return equations, All, nil
		case next == "":
			return equations, joiner, nil
		case joiner != "" && next != joiner:
			return nil, "", errors.New("equations are joined by && or by ||, not both; use when to mix them")
		default:
			joiner = next
		}
	}
}
