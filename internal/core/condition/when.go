package condition

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/callflow/callflow/internal/core/spell"
)

const (
	maxWhenLength = 4000
	// "in" and chained comparisons repeat an operand, so nesting them multiplies
	// the work. These two limits keep a short condition from taking for ever.
	maxWhenDepth = 16
	maxWhenSteps = 10000
)

// NewWhen compiles a `when` condition.
//
// expr-lang parses it, but its virtual machine does not run it: that refuses to
// compare text with a number, and every variable here is text.
func NewWhen(source string) (*Condition, error) {
	term, err := parse(source, (*whenParser).test)
	if err != nil {
		return nil, err
	}
	return newCondition(strings.TrimSpace(source), term), nil
}

func parse(source string, read func(*whenParser, ast.Node) *Term) (*Term, error) {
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
	var p whenParser
	term := read(&p, tree.Node)
	return term, p.err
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

// A whenParser turns a syntax tree into a term. It keeps the first fault, and
// goes on with a stand-in.
type whenParser struct {
	err   error
	steps int
}

func (p *whenParser) fail(format string, args ...any) *Term {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	return &Term{Op: Variable}
}

// test is term for a place that needs a yes or a no.
func (p *whenParser) test(node ast.Node) *Term {
	term := p.term(node)
	if yields := typeOf(term); yields != typeTruth && yields != typeVariable {
		return p.fail("%s is a value, not a test; compare it with something", node)
	}
	return term
}

func (p *whenParser) term(node ast.Node) *Term {
	p.steps++
	if p.steps > maxWhenSteps {
		return p.fail("it has more than the limit of %d parts", maxWhenSteps)
	}
	if name, ok := variableName(node); ok {
		return &Term{Op: Variable, Text: name}
	}
	switch node := node.(type) {
	case *ast.NilNode:
		return &Term{Op: Nil}
	case *ast.StringNode:
		return &Term{Op: Text, Text: node.Value}
	case *ast.BoolNode:
		return &Term{Op: Truth, Text: strconv.FormatBool(node.Value)}
	case *ast.IntegerNode:
		return &Term{Op: Number, Text: strconv.Itoa(node.Value)}
	case *ast.FloatNode:
		return &Term{Op: Number, Text: strconv.FormatFloat(node.Value, 'f', -1, 64)}
	case *ast.UnaryNode:
		return p.unary(node)
	case *ast.BinaryNode:
		return p.binary(node)
	case *ast.ConditionalNode:
		return operation("?:", p.test(node.Cond), p.term(node.Exp1), p.term(node.Exp2))
	case *ast.BuiltinNode:
		return p.call(node.Name, node.Arguments)
	case *ast.CallNode:
		return p.call(node.Callee.String(), node.Arguments)
	case *ast.MemberNode:
		return p.fail("variables are text and have no fields; write vars[%q], which reads as a template does", node.String())
	default:
		return p.fail("%s cannot be used in a condition", node)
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

func (p *whenParser) unary(node *ast.UnaryNode) *Term {
	if node.Operator == "!" || node.Operator == "not" {
		return operation(Not, p.test(node.Node))
	}
	operand := p.term(node.Node)
	if operand.Op != Number || strings.HasPrefix(operand.Text, "-") {
		return operation(node.Operator, &Term{Op: Number, Text: "0"}, operand)
	}
	if node.Operator == "-" {
		operand.Text = "-" + operand.Text
	}
	return operand
}

func (p *whenParser) binary(node *ast.BinaryNode) *Term {
	operator := node.Operator
	switch operator {
	case "&&", "and":
		return operation(All, p.test(node.Left), p.test(node.Right))
	case "||", "or":
		return operation(Any, p.test(node.Left), p.test(node.Right))
	case "in":
		return p.membership(node.Left, node.Right)
	case "matches":
		return p.matches(p.term(node.Left), node.Right)
	}
	left, right := p.term(node.Left), p.term(node.Right)
	if orderings[operator] == nil && textTests[operator] == nil && arithmetic[operator] == nil && operator != "??" {
		return p.fail("the operator %s cannot be used in a condition", operator)
	}
	return operation(operator, left, right)
}

// membership returns the comparisons that "in" stands for.
func (p *whenParser) membership(item, collection ast.Node) *Term {
	if span, ok := collection.(*ast.BinaryNode); ok && span.Operator == ".." {
		above := operation(">=", p.term(item), p.term(span.Left))
		below := operation("<=", p.term(item), p.term(span.Right))
		return operation(All, above, below)
	}
	if name, ok := variableName(collection); ok {
		return operation(In, p.term(item), &Term{Op: Variable, Text: name})
	}
	list, ok := collection.(*ast.ArrayNode)
	if !ok || len(list.Nodes) == 0 {
		return p.fail(`"in" needs a list such as ["a", "b"], a variable that holds one, or a range such as 1..5; use "contains" for text`)
	}
	either := operation(Any)
	for _, member := range list.Nodes {
		either.Args = append(either.Args, operation("==", p.term(item), p.term(member)))
	}
	return either
}

func (p *whenParser) matches(subject *Term, pattern ast.Node) *Term {
	literal, ok := pattern.(*ast.StringNode)
	if !ok {
		return p.fail(`"matches" needs its pattern in quotes; a variable is never read as a pattern`)
	}
	if _, err := regexp.Compile(literal.Value); err != nil {
		return p.fail("%w", err)
	}
	return operation("matches", subject, &Term{Op: Text, Text: literal.Value})
}

func (p *whenParser) call(name string, arguments []ast.Node) *Term {
	if _, known := functions[name]; !known && name != "exists" {
		names := append([]string{"exists"}, slices.Sorted(maps.Keys(functions))...)
		return p.fail("unknown function %s; the functions are %s%s", name, strings.Join(names, ", "), spell.Hint(name, names))
	}
	if len(arguments) != 1 {
		return p.fail("%s takes one argument, not %d", name, len(arguments))
	}
	argument := p.term(arguments[0])
	if name == "exists" && argument.Op == Text {
		argument.Op = Variable
	}
	return operation(name, argument)
}
