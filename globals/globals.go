// Package globals reads variables as a flow does: it fills in templates, tests
// conditions, and tells which names are secret. Hosts and graders can use it to
// agree with the interpreter.
//
// Whatever is compiled here is immutable, and safe for concurrent use.
package globals

import (
	"fmt"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
)

// A Lookup gives a variable's value, and whether it is set. A session's Variable
// method is one, and gives the real values of secrets.
type Lookup func(name string) (value string, set bool)

// Values returns a lookup of the variables in a map.
func Values(values map[string]string) Lookup {
	return func(name string) (string, bool) {
		value, set := values[name]
		return value, set
	}
}

// scope also lets a nil Lookup stand for no variables.
type scope struct{ lookup Lookup }

func (s scope) Lookup(name string) (string, bool) {
	if s.lookup == nil {
		return "", false
	}
	return template.Resolve(name, s.lookup, template.Locale{})
}

// A Template is text with {{name}} placeholders.
type Template struct{ compiled *template.Template }

// CompileTemplate cannot fail: braces that form no placeholder are plain text.
func CompileTemplate(text string) *Template { return &Template{template.New(text)} }

// Render fills in the placeholders, and leaves that of an unset variable as it
// is. A value is never read as a template. Filters speak American English in UTC,
// unless the lookup is a session's Variable method.
func (t *Template) Render(lookup Lookup) string { return t.compiled.Render(scope{lookup}.Lookup) }

// A Condition is a test of variables, such as status == "paid" && total > 100.
type Condition struct{ compiled *condition.Condition }

// CompileCondition compiles the text of an edge's `when`.
func CompileCondition(when string) (*Condition, error) {
	compiled, err := condition.NewWhen(when)
	if err != nil {
		return nil, fmt.Errorf("the condition does not compile: %w", err)
	}
	return &Condition{compiled}, nil
}

// Holds reports whether an edge with this condition would be taken.
func (c *Condition) Holds(lookup Lookup) bool {
	return c.compiled != nil && c.compiled.Holds(scope{lookup})
}

// IsSecret reports whether a variable is secret by its name alone, as api_key
// is. In a call, so are those that the flow sends as credentials and those that
// the host marks; a session's Redact knows them all.
func IsSecret(name string) bool { return variables.SecretByName(name) }
