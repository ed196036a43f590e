package globals

import (
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/callflow/callflow/internal/term"
)

type shape = term.Shape

func operation(op string, args ...*term.Term) *term.Term { return &term.Term{Op: op, Args: args} }

func equationTerm(left, operator, right string) *term.Term {
	equation := &term.Term{Op: term.Equation, Text: operator}
	if operator == "exists" || operator == "not_exist" {
		equation.Args = []*term.Term{sideTerm(strings.TrimSpace(left), true)}
	} else {
		equation.Args = []*term.Term{sideTerm(left, true), sideTerm(right, false)}
	}
	return equation
}

// sideTerm describes one side of an equation; bare says that text without
// braces names a variable.
func sideTerm(source string, bare bool) *term.Term {
	typed := &term.Term{Op: term.Text, Text: source}
	names := NewTemplate(source).Names()
	switch name := strings.TrimSpace(source); {
	case bare && name != "" && !strings.Contains(source, "{{"):
		return &term.Term{Op: term.Variable, Text: name, Args: []*term.Term{typed}}
	case len(names) == 0:
		return typed
	case strings.HasPrefix(source, "{{") && strings.HasSuffix(source, "}}") && strings.TrimSpace(source[2:len(source)-2]) == names[0]:
		return &term.Term{Op: term.Variable, Text: names[0], Args: []*term.Term{typed}}
	}
	template := &term.Term{Op: term.Template, Text: source}
	for _, name := range names {
		template.Args = append(template.Args, &term.Term{Op: term.Variable, Text: name})
	}
	return template
}

func joinTerm(all bool, conditions []*Condition) *term.Term {
	joined := operation(term.Any)
	for _, condition := range conditions {
		if joined.Args = append(joined.Args, term.Of(condition)); all {
			joined.Op = term.All
		}
	}
	return joined
}

var wordOperators = map[string]string{"and": term.All, "or": term.Any}

// whenTerm describes an expression that has compiled.
func whenTerm(node ast.Node) *term.Term {
	if name, ok := variableName(node); ok {
		return &term.Term{Op: term.Variable, Text: name}
	}
	switch node := node.(type) {
	case *ast.StringNode:
		return &term.Term{Op: term.Text, Text: node.Value}
	case *ast.BoolNode:
		return &term.Term{Op: term.Truth, Text: strconv.FormatBool(node.Value)}
	case *ast.IntegerNode:
		return &term.Term{Op: term.Number, Text: strconv.Itoa(node.Value)}
	case *ast.FloatNode:
		return &term.Term{Op: term.Number, Text: strconv.FormatFloat(node.Value, 'f', -1, 64)}
	case *ast.UnaryNode:
		return unaryTerm(node.Operator, whenTerm(node.Node))
	case *ast.BinaryNode:
		if node.Operator == "in" {
			return membershipTerm(whenTerm(node.Left), node.Right)
		}
		if op, ok := wordOperators[node.Operator]; ok {
			return operation(op, whenTerm(node.Left), whenTerm(node.Right))
		}
		return operation(node.Operator, whenTerm(node.Left), whenTerm(node.Right))
	case *ast.ConditionalNode:
		return operation("?:", whenTerm(node.Cond), whenTerm(node.Exp1), whenTerm(node.Exp2))
	case *ast.BuiltinNode:
		return operation(node.Name, whenTerm(node.Arguments[0]))
	case *ast.CallNode:
		call := operation(node.Callee.String(), whenTerm(node.Arguments[0]))
		if call.Op == "exists" && call.Args[0].Op == term.Text {
			call.Args[0].Op = term.Variable
		}
		return call
	default:
		return operation(term.Nil)
	}
}

func unaryTerm(operator string, operand *term.Term) *term.Term {
	switch {
	case operator == "!" || operator == "not":
		return operation(term.Not, operand)
	case operand.Op != term.Number || strings.HasPrefix(operand.Text, "-"):
		return operation(operator, &term.Term{Op: term.Number, Text: "0"}, operand)
	case operator == "-":
		operand.Text = "-" + operand.Text
	}
	return operand
}

func membershipTerm(item *term.Term, collection ast.Node) *term.Term {
	if span, ok := collection.(*ast.BinaryNode); ok {
		return operation(term.All, operation(">=", item, whenTerm(span.Left)), operation("<=", item, whenTerm(span.Right)))
	}
	either := operation(term.Any)
	if list, ok := collection.(*ast.ArrayNode); ok {
		for _, member := range list.Nodes {
			either.Args = append(either.Args, operation("==", item, whenTerm(member)))
		}
	}
	return either
}
