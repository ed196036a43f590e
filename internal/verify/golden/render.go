// Package golden writes a call as a golden transcript, and compares two.
// Users commit these files: docs/scenarios.md gives the grammar, and any change
// to it needs a new version.
package golden

import (
	"fmt"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/interpreter"
)

const (
	headerPrefix = "# callflow golden "
	version      = 1
)

// Render returns the golden transcript of a call's events.
func Render(f *flow.Flow, events []interpreter.Event) []byte {
	out := fmt.Appendf(nil, "%s%d\n", headerPrefix, version)
	at, ended := "", false
	for _, event := range events {
		out = append(append(out, Line(f, event)...), '\n')
		switch event.Kind {
		case interpreter.EventEntered, interpreter.EventRolledBack:
			at, ended = event.Node, false
		case interpreter.EventEnded:
			ended = true
		default:
		}
	}
	if !ended {
		out = fmt.Appendf(out, "waiting at %s\n", word(at))
	}
	return out
}

// Line returns one event as a golden shows it.
func Line(f *flow.Flow, event interpreter.Event) string {
	name, text := word(event.Name), Text(event.Text)
	switch event.Kind {
	case interpreter.EventEntered:
		return entered(graph.Of(f).ByID[event.Node], event)
	case interpreter.EventToolCall:
		return "  call " + name + ": " + text
	case interpreter.EventToolResult:
		return "  result " + name + ": " + text
	case interpreter.EventToolError:
		return "  failed " + name + ": " + text
	case interpreter.EventSet:
		return "  set " + name + ": " + text
	case interpreter.EventUnset:
		return "  unset " + name
	case interpreter.EventRolledBack:
		return "roll back to " + word(event.Node)
	case interpreter.EventEnded:
		return "ended: " + text
	default:
		return "  " + string(event.Kind) + ": " + text
	}
}

func entered(node *graph.Node, event interpreter.Event) string {
	line := "enter " + word(event.Node)
	if node != nil && node.Name != node.ID {
		line += " " + quote(node.Name)
	}
	line += " (" + event.Edge.Kind
	if event.Edge.ID != "" {
		line += " " + word(event.Edge.ID)
	}
	line += ")"
	if event.Edge.Condition != "" {
		line += ": " + Text(event.Edge.Condition)
	}
	return line
}

// Text returns text as it is, or as a JSON string where that would be unclear,
// break the line or steer a terminal.
func Text(text string) string {
	if text == "" || text[0] == '"' || text[0] == ' ' || text[len(text)-1] == ' ' || strings.ContainsFunc(text, hidden) {
		return quote(text)
	}
	return text
}

func word(name string) string {
	if strings.ContainsAny(name, ` ":()`) {
		return quote(name)
	}
	return Text(name)
}

// hidden lists its characters, since Unicode's own tables change with the Go version.
func hidden(r rune) bool {
	return r < 0x20 || 0x7f <= r && r <= 0x9f || 0x2028 <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069 || r == 0xfeff
}

var escapes = map[rune]string{'"': `\"`, '\\': `\\`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

func quote(text string) string {
	quoted := []byte{'"'}
	for _, r := range text {
		switch escape, short := escapes[r]; {
		case short:
			quoted = append(quoted, escape...)
		case hidden(r):
			quoted = fmt.Appendf(quoted, `\u%04x`, r)
		default:
			quoted = append(quoted, string(r)...)
		}
	}
	return string(append(quoted, '"'))
}
