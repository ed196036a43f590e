package graph

import (
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
)

// An Assignment gives a variable a value as a node is entered.
type Assignment struct {
	Name   string
	Source *document.Node
	// Template is for set, and Expression for compute. With neither, the variable is unset.
	Template   *JSON
	Expression *condition.Expression
	// Known, if set, may give the outcome in place of those, as a replay does for one that turned on a secret.
	Known func(scope condition.Scope) (value string, set, known bool)
}

// Value returns what the variable is to hold. It is unset if a variable that it needs is.
func (a Assignment) Value(scope condition.Scope) (value string, set bool) {
	if a.Known != nil {
		if value, set, known := a.Known(scope); known {
			return value, set
		}
	}
	if a.Expression != nil {
		return a.Expression.Value(scope)
	}
	complete := a.Template != nil
	rendered := a.Template.Render(func(name string) (string, bool) {
		value, set := scope.Lookup(name)
		complete = complete && set
		return value, set
	})
	return rendered.String(), complete
}
