package loader

import (
	"fmt"
	"maps"
	"slices"

	"github.com/callflow/callflow/internal/core/document"
)

// A stray is a field that means nothing here and resembles none that does. An
// export may have it on every node, so it is reported once, with a count.
type stray struct {
	file, node string
	first      document.Field
	places     map[document.Pos]bool
}

// commonSlips are names that people reach for, which no spelling check would match.
var commonSlips = map[string]string{
	"start": "start_node_id", "start_node": "start_node_id", "system_prompt": "global_prompt", "variables": "default_dynamic_variables",
	"model": "model_choice", "text": "say", "message": "say", "goto": "to", "target": "to", "destination": "to", "if": "when",
	"transitions": "edges", "global": "global_node_setting", "args": "arguments", "tool": "mcp_tool_name", "tool_name": "mcp_tool_name",
	"server": "mcp_id", "timeout": "timeout_ms", "to": "next", "error": "on_error",
}

// WarnUnknown warns of each field of source that is not known.
func (l *Loader) WarnUnknown(source *document.Node, known []string) {
	for _, field := range source.Fields {
		if document.Known(field.Key, known) || field.Value.Kind == document.Null {
			continue
		}
		hint := l.Hint(field.Key, known)
		if meant := commonSlips[field.Key]; slices.Contains(known, meant) {
			hint = fmt.Sprintf("; did you mean %q?", meant)
		}
		if hint != "" {
			l.Warnf(field.Pos, "unknown-field", "unknown field %q%s", field.Key, hint)
			continue
		}
		if l.strays[field.Key] == nil {
			l.strays[field.Key] = &stray{l.File, l.Node, field, map[document.Pos]bool{}}
		}
		found := l.strays[field.Key]
		found.places[field.Pos] = true
		if found.file == l.File && field.Pos.Line < found.first.Pos.Line {
			found.node, found.first = l.Node, field
		}
	}
}

// ReportStrays warns of the unknown fields that resemble no known one.
func (l *Loader) ReportStrays() {
	for _, key := range slices.Sorted(maps.Keys(l.strays)) {
		found, others := l.strays[key], ""
		if count := len(found.places); count > 1 {
			others = fmt.Sprintf(" (in %d places)", count)
		}
		l.File, l.Node = found.file, found.node
		l.Warnf(found.first.Pos, "unknown-field", "unknown field %q is ignored%s", key, others)
	}
}
