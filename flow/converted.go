package flow

import (
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/graph"
)

// asWritten gives an edge that convert wrote the words that it had in the short
// form, so that one golden serves both files. It changes no behaviour.
func asWritten(edge *graph.Edge) {
	if strings.HasPrefix(edge.ID, graph.MadeUpID) {
		for _, kind := range []string{graph.EdgeNext, graph.EdgeElse} {
			if edge.Kind != graph.EdgePrompt && edge.Test == nil && strings.HasSuffix(edge.ID, "-"+kind) {
				edge.Kind = kind
			}
		}
		edge.ID = ""
	}
	source := edge.Source.Get(graph.WhenField)
	if source == nil || edge.Kind != graph.EdgeEquation {
		return
	}
	when, err := condition.NewWhen(source.Text)
	if err == nil && slices.ContainsFunc(condition.Translate(when.Term()), func(group condition.Group) bool { return group.String() == edge.Condition }) {
		edge.Kind = graph.EdgeWhen
		edge.Condition = when.String()
	}
}
