package loader

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/jsonpath"
	"github.com/callflow/callflow/internal/core/schema"
)

const (
	// MaxToolsOnNode bounds the tools that are offered together.
	MaxToolsOnNode = 500
	maxOutputs     = 1000
)

// FindTool returns a stand-in for a tool that is missing, and warns of the consequence.
func (l *Loader) FindTool(id *document.Node, consequence string) *graph.Tool {
	for in := l.Scope; in != nil; in = in.Outer {
		if tool := in.Tools[id.Text]; tool != nil {
			return tool
		}
	}
	var hint string
	for in := l.Scope; in != nil; in = in.Outer {
		hint = cmp.Or(hint, l.Hint(id.Text, in.ToolIDs))
	}
	l.Warnf(id.Pos, "unknown-tool", "tool %q is not under tools, so %s%s", id.Text, consequence, hint)
	return graph.NewMissingTool(l.Node, id.Text, "tool "+id.Text+" is not configured")
}

// Outputs reads the variables that a result sets.
func (l *Loader) Outputs(tool *graph.Tool, source *document.Node) {
	tool.StatusVariable = cmp.Or(l.Text(source, "execution_status_variable"), tool.StatusVariable)
	tool.Outputs = slices.Clip(tool.Outputs) // a function node adds to its function's
	for _, field := range Bounded(l, l.Fields(source, "response_variables"), maxOutputs, source, "response_variables") {
		path, err := jsonpath.New(field.Value.String())
		switch {
		case field.Value.Kind >= document.List:
			l.Errorf(field.Value.Pos, "bad-path", "the path of response variable %q is %v; quote it", field.Key, field.Value.Kind)
		case strings.TrimSpace(field.Value.Text) == "" || strings.TrimSpace(field.Key) == "":
			l.Warnf(field.Pos, "bad-path", "a response variable has no name or no path, so it is ignored")
		case err != nil:
			l.Errorf(field.Value.Pos, "bad-path", "response variable %q: %v", field.Key, err)
		default:
			tool.Outputs = append(tool.Outputs, graph.Output{Name: VariableName(field.Key), Path: path, Pos: field.Value.Pos})
		}
	}
}

// VariableName takes the braces off a name that was typed as {{name}}.
func VariableName(name string) string { return strings.Trim(name, "{} ") }

// Parameters reads the JSON Schema of a tool or an edge, or returns nil.
func (l *Loader) Parameters(source *document.Node) *graph.JSON {
	parameters := cmp.Or(l.Map(source, "parameters"), l.Map(source, "input_schema"))
	if parameters == nil {
		return nil
	}
	if parameters.Get("type") == nil && parameters.Get("properties") == nil && source.Get("input_schema") != nil {
		// Retell's input_schema may be the bare properties, or only their descriptions.
		properties := document.Object()
		for _, field := range parameters.Fields {
			if field.Value.Kind != document.Map {
				field.Value = document.Object(document.Field{Key: "description", Value: document.Text(field.Value.String())})
			}
			properties.Fields = append(properties.Fields, field)
		}
		parameters = document.Object(document.Field{Key: "properties", Value: properties})
	}
	parameters = parameters.Filter(func(field document.Field) bool { return field.Value.Kind != document.Null }).With("type", document.Text("object"))
	if properties := parameters.Get("properties"); properties.String() == "[]" { // as PHP and Lua write an empty map
		parameters = parameters.With("properties", document.Object())
	}
	if err := schema.Check(parameters.JSON()); err != nil {
		l.Warnf(parameters.Pos, "bad-schema", "the parameters are not a valid JSON Schema, so arguments are not checked: %v", err)
	}
	return graph.NewJSON(parameters)
}

// Offer lets the model call a tool at the current node. It passes over nil.
func (l *Loader) Offer(node *graph.Node, tool *graph.Tool) {
	switch {
	case tool == nil:
	case l.offered[tool.Name]:
		l.Warnf(tool.Source.Pos, "duplicate-tool", "two tools here are named %q; only the first is offered", tool.Name)
	case len(node.Tools) == MaxToolsOnNode:
		l.Errorf(node.Source.Pos, "too-large", "there are more than the limit of %d tools on one node", MaxToolsOnNode)
	default:
		node.Tools = append(node.Tools, tool)
		l.offered[tool.Name] = true
	}
}
