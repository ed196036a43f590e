package flow

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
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

// unknown warns of each field of source that is not known.
func (c *compiler) unknown(source *document.Node, known []string) {
	for _, field := range source.Fields {
		if document.Known(field.Key, known) || field.Value.Kind == document.Null {
			continue
		}
		hint := c.Hint(field.Key, known)
		if meant := commonSlips[field.Key]; slices.Contains(known, meant) {
			hint = fmt.Sprintf("; did you mean %q?", meant)
		}
		if hint != "" {
			c.Warnf(field.Pos, "unknown-field", "unknown field %q%s", field.Key, hint)
			continue
		}
		if c.strays[field.Key] == nil {
			c.strays[field.Key] = &stray{c.File, c.Node, field, map[document.Pos]bool{}}
		}
		found := c.strays[field.Key]
		if found.places[field.Pos] = true; found.file == c.File && field.Pos.Line < found.first.Pos.Line {
			found.node, found.first = c.Node, field
		}
	}
}

func (c *compiler) reportStrays() {
	for _, key := range slices.Sorted(maps.Keys(c.strays)) {
		found, others := c.strays[key], ""
		if count := len(found.places); count > 1 {
			others = fmt.Sprintf(" (in %d places)", count)
		}
		c.File, c.Node = found.file, found.node
		c.Warnf(found.first.Pos, "unknown-field", "unknown field %q is ignored%s", key, others)
	}
}

// unknownOnNode also tells a field of another type of node, which most often
// means that the type was left out.
func (c *compiler) unknownOnNode(node *graph.Node, known []string) {
	c.unknown(node.Source.Filter(func(field document.Field) bool {
		if document.Known(field.Key, known) || field.Value.Kind == document.Null {
			return false
		}
		var owners []string
		for name, of := range nodeTypes {
			if slices.Contains(of.fields, field.Key) {
				owners = append(owners, string(name))
			}
		}
		if slices.Sort(owners); len(owners) > 0 && field.Value.String() != "[]" && field.Key != "start_speaker" {
			c.Warnf(field.Pos, "unknown-field", "%s is ignored, since this node's type is %s; it needs the type %s", field.Key, node.Type, strings.Join(owners, " or "))
		}
		return len(owners) == 0
	}), known)
}
