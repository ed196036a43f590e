package convert

import (
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/jsonpath"
)

// fields expands the fields of a node's or a tool's type, by their kinds.
func (e *expander) fields(in *document.Node, of catalog.Fields) *document.Node {
	e.checkPaths(in)
	for _, field := range of {
		if field.NotInRetell != "" && !repeatsName(in, field) {
			e.ours(in, field.Key, field.NotInRetell)
		}
		in = e.field(in, field)
		if needed, err := document.ParseJSON(field.RetellNeeds); err == nil {
			in = fill(in, field.Key, needed)
		}
	}
	return in
}

// repeatsName reports whether a remote tool has the name that Retell would take it to have.
func repeatsName(in *document.Node, field catalog.Field) bool {
	return field.Kind == catalog.RemoteTool && in.Get(field.Key).String() == in.Get("name").String()
}

func (e *expander) field(in *document.Node, field catalog.Field) *document.Node {
	value := in.Get(field.Key)
	switch {
	case field.Kind == catalog.ToolList:
		return each(in, field.Key, e.tool)
	case field.Kind == catalog.Variables:
		return each(in, field.Key, e.variable)
	case field.Kind == catalog.Group && isMap(value):
		return in.With(field.Key, typed(value))
	case field.Kind == catalog.ComponentPlace:
		return fill(in, field.Key, document.Text(e.placeOf(in.Get("component_id").String())))
	case field.Kind == catalog.Destination && isText(value):
		return in.With(field.Key, document.Texts("type", "predefined", "number", value.Text))
	case field.Kind == catalog.Destination && isMap(value):
		return in.With(field.Key, typed(fill(value, "type", document.Text(destinationType(value)))))
	case field.Kind == catalog.Message && isMap(value):
		return in.With(field.Key, typed(fill(value, "type", document.Text(messageType(value)))))
	default:
		return in
	}
}

func (e *expander) placeOf(component string) string {
	if e.local[component] {
		return "local"
	}
	return "shared"
}

func destinationType(destination *document.Node) string {
	if destination.HasAny("prompt") && !destination.HasAny("number") {
		return "inferred"
	}
	return "predefined"
}

func messageType(content *document.Node) string {
	switch {
	case content.HasAny("template"):
		return "template"
	case content.HasAny("prompt") && !content.HasAny("text", "content"):
		return "inferred"
	default:
		return "predefined"
	}
}

func (e *expander) variable(variable *document.Node) *document.Node {
	if variable.Get("type").String() == "integer" {
		e.report(variable.Get("type").Pos, "Retell has no integer variables; use number")
	}
	if choices := variable.Get("choices"); isText(choices) {
		e.report(choices.Pos, "Retell takes only a written list of choices")
		variable = fill(variable, "type", document.Text("enum"))
	}
	variable = fill(variable, "type", document.Text("string"))
	return typed(fill(variable, "description", document.Text("")))
}

func (e *expander) checkPaths(in *document.Node) {
	for _, field := range fields(in, "response_variables") {
		path, err := jsonpath.New(field.Value.String())
		if err != nil {
			continue
		}
		steps, plain := path.Steps()
		if !plain || path.AsList() || slices.ContainsFunc(steps, func(step string) bool { return strings.HasPrefix(step, "-") }) {
			e.report(field.Pos, "Retell's paths have only keys and indexes, so it cannot read %s", path)
		}
	}
}
