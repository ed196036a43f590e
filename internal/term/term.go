// Package term is the shape of a condition, for code that reasons about one
// without running it.
package term

// A Term is one part of a condition. Terms are shared: do not change them.
type Term struct {
	// Op is one of the constants below, or else an operator or function of
	// `when` as it is spelt: == != < <= > >= contains startsWith endsWith
	// matches + - * / % ?? ?: exists lower len and so on. A test with "in" comes
	// as the comparisons that it stands for, and -x as 0 - x.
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

// A Shape is embedded in a condition, so that [Of] reaches its term and the
// public API does not.
type Shape struct{ root *Term }

// NewShape returns the shape that has t as its term.
func NewShape(t *Term) Shape { return Shape{t} }

func (s Shape) term() *Term { return s.root }

// Of returns the term of a *globals.Condition.
func Of(condition interface{ term() *Term }) *Term { return condition.term() }

// Walk calls visit for the term and for every term inside it.
func (t *Term) Walk(visit func(*Term)) {
	visit(t)
	for _, arg := range t.Args {
		arg.Walk(visit)
	}
}
