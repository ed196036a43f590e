// Package label makes short lines of a flow's own text, for reports and diagrams.
package label

import (
	"strings"
	"unicode"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
)

const maxLength = 80 // characters

// Labels labels the parts of one flow.
type Labels struct{ mask func(string) string }

// For returns labels that mask the flow's credentials.
func For(f *flow.Flow) Labels {
	vars := &variables.Vars{}
	vars.Bind(&graph.Of(f).Declared, nil)
	return With(vars.Redact)
}

// With returns labels whose text goes through mask before it is cut.
func With(mask func(string) string) Labels { return Labels{mask} }

// Short returns the start of text as one line, without what would steer a terminal.
func (l Labels) Short(text string) string {
	words := strings.FieldsFunc(l.mask(text), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Noncharacter_Code_Point)
	})
	line := []rune(strings.Join(words, " "))
	if len(line) > maxLength {
		return strings.TrimSpace(string(line[:maxLength-1])) + "…"
	}
	return string(line)
}

// Edge returns when an edge is taken: its condition, or else its kind.
func (l Labels) Edge(edge *graph.Edge) string {
	switch prompt := l.Short(edge.Prompt.Source()); {
	case edge.Test != nil:
		return l.Short("when " + edge.Condition)
	case prompt != "":
		return prompt
	default:
		return edge.Kind
	}
}
