package behaviour

import (
	"cmp"
	"slices"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

// ToolKeys are the fields that a tool of any type may have.
var ToolKeys = []string{
	"type", "name", "tool_id", "description", "speak_during_execution", "speak_after_execution", "execution_message_description",
	"execution_message_type", "enable_typing_sound", "execution_status_variable", "response_variables", "timeout_ms",
}

// A toolBehaviour is what sets one type of tool apart. Any field may be left out.
type toolBehaviour struct {
	// load reads the type's own fields, from a tool or from a node that runs one.
	// Without it, only a time limit is read.
	load func(l *loader.Loader, tool *graph.Tool)
	// parameters rewrites the type's own way of giving a schema as the usual one.
	parameters func(l *loader.Loader, source *document.Node) *document.Node
	// address completes a call with where and how it is sent.
	address func(a Action, call *nodes.ToolCall) error
	// failure starts the message of a call that got no answer.
	failure string
}

var toolBehaviours = map[nodes.ToolKind]toolBehaviour{}

// LoadTool reads a function that a model or a function node may call.
func LoadTool(l *loader.Loader, source *document.Node, owner string) *graph.Tool {
	tool := &graph.Tool{Source: source}
	loadType(l, tool)
	tool.Key = owner + ":" + cmp.Or(l.Text(source, "tool_id"), tool.Name)
	tool.Description = l.Template(source, "description")
	tool.SpeakAfter = l.Bool(source, "speak_after_execution", !tool.Type.Mute)
	if l.Bool(source, "speak_during_execution", tool.Type.Announces) {
		static := l.OneOf(source, "execution_message_type", "prompt", "static_text") == "static_text"
		tool.Announce = &graph.Line{Static: static, Text: l.Template(source, "execution_message_description")}
	}
	l.Outputs(tool, source)
	tool.Parameters = parametersOf(l, tool, source.Only(tool.Type.Fields.Keys()...))
	l.Require(source, tool.Type.Fields)
	loadOwnFields(l, tool)
	return tool
}

// loadType reads a tool's type and name. One of an unknown type is kept, and fails when it is called.
func loadType(l *loader.Loader, tool *graph.Tool) {
	source := tool.Source
	name := l.Text(source, "type")
	tool.Name = l.Required(source, "name", "a tool")
	if name == "" && source.Get("url") != nil {
		name = string(nodes.ToolCustom)
	}
	of, known := catalog.Tool(name)
	tool.Type = of
	switch {
	case !known || of.Implied:
		var names []string
		for _, other := range catalog.Tools() {
			names = append(names, other.Name)
		}
		pos := cmp.Or(source.Get("type"), source).Pos
		l.Warnf(pos, "unknown-tool-type", "unknown tool type %q, so calling it gives an Error: result%s", name, l.Hint(name, names))
		tool.Missing = "tool type " + name + " is not supported"
		tool.Type = graph.ToolType(nodes.ToolHost)
	case !of.MoreFields:
		l.WarnUnknown(source, slices.Concat(ToolKeys, of.Fields.Keys()))
	}
}

func loadOwnFields(l *loader.Loader, tool *graph.Tool) {
	if load := toolBehaviours[tool.Kind()].load; load != nil {
		load(l, tool)
	} else {
		loadTimeout(l, tool)
	}
}

// loadTimeout leaves the time limit to the host, unless the author set one.
func loadTimeout(l *loader.Loader, tool *graph.Tool) { tool.Timeout = l.Timeout(tool.Source, 0) }

func parametersOf(l *loader.Loader, tool *graph.Tool, source *document.Node) *graph.JSON {
	if rewrite := toolBehaviours[tool.Kind()].parameters; rewrite != nil {
		source = rewrite(l, source)
	}
	return l.Parameters(source)
}

// settingsOf returns the fields that pass through to the host, but for empty ones.
func settingsOf(tool *graph.Tool, keys ...string) *graph.JSON {
	return graph.NewJSON(tool.Source.Only(keys...).Filter(func(field document.Field) bool {
		return !slices.Contains([]string{"null", "{}", "[]"}, string(field.Value.JSON()))
	}))
}

// fixedArguments takes pairs of name and template, and leaves out the empty ones.
func fixedArguments(pairs ...string) *graph.JSON {
	return graph.NewJSON(document.Texts(pairs...).Filter(func(field document.Field) bool { return field.Value.Text != "" }))
}

// askedArguments returns a schema of required strings, from pairs of name and description.
func askedArguments(pairs ...string) *graph.JSON {
	properties, required := document.Object(), document.ListOf()
	for pair := range slices.Chunk(pairs, 2) {
		properties = properties.With(pair[0], document.Texts("type", "string", "description", pair[1]))
		required.Items = append(required.Items, document.Text(pair[0]))
	}
	return graph.NewJSON(document.Texts("type", "object").With("properties", properties).With("required", required))
}
