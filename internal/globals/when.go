package globals

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/callflow/callflow/internal/term"
)

const (
	maxWhenLength = 4000
	// "in" and chained comparisons repeat an operand, so nesting them multiplies
	// the work. These two limits keep a short condition from taking for ever.
	maxWhenDepth = 16
	maxWhenSteps = 10000
)

// An operand is the value of part of a condition. Numbers keep their digits,
// so that a long id is compared without rounding.
type operand struct {
	text string
	set  bool
}

// A sort is what an expression yields, as far as is known before it runs.
type sort uint8

const (
	sortVariable sort = iota // text that counts as a number beside a number
	sortText
	sortNumber
	sortTruth
	sortNil
)

// An expression is a compiled part of a condition.
//
// expr-lang parses conditions, but its virtual machine does not run them: it
// refuses to compare text with a number, and every variable here is text.
type expression struct {
	sort sort
	eval func(Scope) operand
}

// NewWhen compiles a `when` condition.
func NewWhen(source string) (*Condition, error) {
	if len(source) > maxWhenLength {
		return nil, fmt.Errorf("it is longer than the limit of %d characters", maxWhenLength)
	}
	if bracketDepth(source) > maxWhenDepth {
		return nil, fmt.Errorf("its brackets are nested deeper than the limit of %d", maxWhenDepth)
	}
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, explainSyntax(source, err)
	}
	var c whenCompiler
	holds := c.truth(tree.Node)
	if c.err != nil {
		return nil, c.err
	}
	return &Condition{strings.TrimSpace(source), term.NewShape(whenTerm(tree.Node)), holds}, nil
}

func bracketDepth(source string) (deepest int) {
	depth := 0
	for token := range strings.SplitSeq(quotedText.ReplaceAllString(source, ""), "") {
		if strings.Contains("([{", token) {
			depth++
		} else if strings.Contains(")]}", token) {
			depth = max(depth-1, 0)
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

var quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`" + `|//.*|(?s:/\*.*?\*/)`)

func explainSyntax(source string, err error) error {
	var syntax *file.Error
	switch {
	case strings.Contains(source, "{{"):
		return errors.New(`name a variable without braces, as in status == "paid"`)
	case !errors.As(err, &syntax):
		return err
	case strings.Contains(syntax.Message, `Operator("=")`):
		return fmt.Errorf("use == to compare (at character %d)", syntax.Column+1)
	case strings.Contains(syntax.Message, "out of range"):
		return errors.New("a number in it is too long; quote it to compare it as text")
	default:
		return fmt.Errorf("%s (at character %d)", syntax.Message, syntax.Column+1)
	}
}

// A whenCompiler keeps the first fault, and compiles on with a stand-in.
type whenCompiler struct {
	err   error
	steps int
}

func (c *whenCompiler) fail(format string, args ...any) expression {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
	return expression{sortVariable, func(Scope) operand { return operand{} }}
}

func constant(of sort, text string) expression {
	return expression{of, func(Scope) operand { return operand{text, of != sortNil} }}
}

func variable(name string) expression {
	return expression{sortVariable, func(scope Scope) operand {
		text, set := scope.Lookup(name)
		return operand{text, set}
	}}
}

func truthOf(holds func(Scope) bool) expression {
	return expression{sortTruth, func(scope Scope) operand { return operand{strconv.FormatBool(holds(scope)), true} }}
}

// truth compiles a test. A variable on its own is true when it holds "true".
func (c *whenCompiler) truth(node ast.Node) func(Scope) bool {
	e := c.compile(node)
	if e.sort != sortTruth && e.sort != sortVariable {
		c.fail("%s is a value, not a test; compare it with something", node)
	}
	return func(scope Scope) bool { return e.eval(scope).text == "true" }
}

func (c *whenCompiler) compile(node ast.Node) expression {
	if c.steps++; c.steps > maxWhenSteps {
		return c.fail("it has more than the limit of %d parts", maxWhenSteps)
	}
	if name, ok := variableName(node); ok {
		return variable(name)
	}
	switch node := node.(type) {
	case *ast.NilNode:
		return constant(sortNil, "")
	case *ast.StringNode:
		return constant(sortText, node.Value)
	case *ast.BoolNode:
		return constant(sortTruth, strconv.FormatBool(node.Value))
	case *ast.IntegerNode:
		return constant(sortNumber, strconv.Itoa(node.Value))
	case *ast.FloatNode:
		return constant(sortNumber, formatNumber(node.Value))
	case *ast.UnaryNode:
		return c.unary(node)
	case *ast.BinaryNode:
		return c.binary(node)
	case *ast.ConditionalNode:
		return c.conditional(node)
	case *ast.BuiltinNode:
		return c.call(node.Name, node.Arguments)
	case *ast.CallNode:
		return c.call(node.Callee.String(), node.Arguments)
	case *ast.MemberNode:
		return c.fail("variables are text and have no fields; write vars[%q] for a name with a dot, or store the field with response_variables", node.String())
	default:
		return c.fail("%s cannot be used in a condition", node)
	}
}

// variableName recognises name and vars["any name"].
func variableName(node ast.Node) (string, bool) {
	switch node := node.(type) {
	case *ast.IdentifierNode:
		return node.Value, true
	case *ast.MemberNode:
		owner, isName := node.Node.(*ast.IdentifierNode)
		if key, isText := node.Property.(*ast.StringNode); isName && isText && owner.Value == "vars" {
			return key.Value, true
		}
	}
	return "", false
}

func (c *whenCompiler) conditional(node *ast.ConditionalNode) expression {
	holds, then, otherwise := c.truth(node.Cond), c.compile(node.Exp1), c.compile(node.Exp2)
	of := sortVariable
	if then.sort == otherwise.sort {
		of = then.sort
	}
	return expression{of, func(scope Scope) operand {
		if holds(scope) {
			return then.eval(scope)
		}
		return otherwise.eval(scope)
	}}
}
