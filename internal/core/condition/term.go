package condition

import (
	"strconv"
	"strings"
)

// A Term is one part of a condition. Terms are shared: do not change them.
type Term struct {
	// Op is one of the constants below, or else an operator or function of
	// `when` as it is spelt: == != < <= > >= contains startsWith endsWith
	// matches + - * / % ?? ?: exists lower len and so on. A test with "in" and a
	// written list comes as the comparisons that it stands for, and -x as 0 - x.
	Op   string
	Text string
	Args []*Term
}

// The kinds of term that have no spelling of their own.
const (
	// All and Any have any number of Args, and Not has one. An empty Any is false.
	All = "&&"
	Any = "||"
	Not = "!"
	// In looks for its first Arg in the list that its second, a Variable, holds.
	In = "in"

	// Variable has its name in Text. As a test, it holds when its value is "true".
	Variable = "variable"
	// The constants of `when`, spelt in Text.
	Text   = "text"
	Number = "number"
	Truth  = "truth"
	Nil    = "nil"

	// Equation is one of Retell's. Text is its operator and Args are its two
	// sides, or only the left for exists and not_exist. A side is a Text, a
	// Variable or a Template. An unset Variable reads as Args[0].Text, which is
	// how the side was typed.
	Equation = "equation"
	// Template is text mixed with placeholders. Text is its source, and Args are
	// the Variables whose names are fixed.
	Template = "template"
)

func operation(op string, args ...*Term) *Term { return &Term{Op: op, Args: args} }

// Walk calls visit for the term and for every term inside it.
func (t *Term) Walk(visit func(*Term)) {
	visit(t)
	for _, arg := range t.Args {
		arg.Walk(visit)
	}
}

// String writes the term as `when` would, with every bracket. An equation gets
// a spelling of its own.
func (t *Term) String() string {
	switch t.Op {
	case Equation:
		equation := Comparison{Left: typed(t.Args[0]), Operator: t.Text, Right: typed(t.Args[len(t.Args)-1])}
		return "equation " + equation.String()
	case Variable:
		return "vars[" + strconv.Quote(t.Text) + "]"
	case Text:
		return strconv.Quote(t.Text)
	case Number, Truth:
		return t.Text
	case Nil:
		return "nil"
	}
	var args []string
	for _, arg := range t.Args {
		args = append(args, arg.String())
	}
	switch {
	case t.Op == "?:":
		return "(" + args[0] + " ? " + args[1] + " : " + args[2] + ")"
	case t.Op == Any && len(args) < 2:
		return "(" + strings.Join(append(args, "false"), " || ") + ")"
	case len(args) == 1:
		return "(" + t.Op + "(" + args[0] + "))"
	default:
		return "(" + strings.Join(args, " "+t.Op+" ") + ")"
	}
}
