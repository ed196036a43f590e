package diff

import (
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// gatherAssigned finds the constants that set or compute gives a secret variable, or tests one against.
func (s *secrets) gatherAssigned(assignment graph.Assignment) {
	if assignment.Expression != nil {
		s.gatherComparedIn(assignment.Expression.Term())
	}
	switch {
	case !s.isSecret(assignment.Name):
	case assignment.Template != nil:
		assignment.Source.Transform(func(scalar *document.Node) *document.Node {
			s.add(scalar.Text)
			return scalar
		})
	case assignment.Expression != nil:
		for _, constant := range constantsGivenBy(assignment.Expression.Term()) {
			s.add(constant)
			s.add(assignment.Expression.String()) // a short constant is not searched for inside it
		}
	}
}

// constantsGivenBy returns those that may stand in a term's result. The 1 that a counter adds does not.
func constantsGivenBy(term *condition.Term) (constants []string) {
	switch term.Op {
	case condition.Text, condition.Number:
		return []string{term.Text}
	case "??", "?:":
		for _, outcome := range term.Args[len(term.Args)-2:] {
			constants = append(constants, constantsGivenBy(outcome)...)
		}
	default:
		term.Walk(func(inner *condition.Term) {
			if inner.Op == condition.Text && inner.Text != "" {
				constants = append(constants, inner.Text)
			}
		})
	}
	return constants
}
