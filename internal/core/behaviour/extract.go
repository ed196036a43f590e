package behaviour

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/nodes"
)

// VariableKeys are the fields of a variable to extract.
var VariableKeys = []string{"name", "type", "description", "choices", "examples", "required", "conditional_prompt"}

func init() {
	nodeBehaviours[nodes.NodeExtract] = nodeBehaviour{load: loadAction, summary: extractedNames}
	toolBehaviours[nodes.ToolExtract] = toolBehaviour{load: loadExtract}
}

func extractedNames(node *graph.Node) string {
	var names []string
	for _, variable := range node.Action.Variables {
		names = append(names, variable.Name)
	}
	return strings.Join(names, ", ")
}

func loadExtract(l *loader.Loader, tool *graph.Tool) {
	for _, source := range l.Maps(tool.Source, "variables") {
		tool.Variables = append(tool.Variables, loadVariable(l, source))
	}
	if len(tool.Variables) == 0 {
		l.Warnf(tool.Source.Pos, "missing-field", "there are no variables to extract")
	}
}

func loadVariable(l *loader.Loader, source *document.Node) graph.Variable {
	l.WarnUnknown(source, VariableKeys)
	description := l.Text(source, "description")
	if only := l.Text(source, "conditional_prompt"); only != "" {
		description += "\nGive it only if: " + only
	}
	variable := graph.Variable{
		Name:        loader.VariableName(l.Required(source, "name", "a variable")),
		Type:        cmp.Or(l.OneOf(source, "type", "string", "enum", "boolean", "number", "integer"), "string"),
		Description: template.New(description),
		Choices:     l.Texts(source, "choices"),
		Examples:    l.Texts(source, "examples"),
		Required:    l.Bool(source, "required", false),
	}
	if variable.Type == "enum" && len(variable.Choices) == 0 {
		l.Warnf(source.Pos, "missing-field", "enum %q has no choices, so it takes any text", variable.Name)
		variable.Type = "string"
	}
	return variable
}

// extractionSchema requires nothing: a model that must give a value invents one.
func (a Action) extractionSchema() json.RawMessage {
	properties := document.Object()
	for _, variable := range a.Tool.Variables {
		description := variable.Description.Render(a.Vars.Shown)
		if len(variable.Examples) > 0 {
			description += "\nExamples: " + strings.Join(variable.Examples, "; ")
		}
		property := document.Object().With("type", document.Text(variable.Type)).With("description", document.Text(description))
		if variable.Type == "enum" {
			property = property.With("type", document.Text("string"))
			if len(variable.Choices) > 0 {
				choices := &document.Node{Kind: document.List}
				for _, choice := range variable.Choices {
					choices.Items = append(choices.Items, document.Text(choice))
				}
				property = property.With("enum", choices)
			}
		}
		properties = properties.With(variable.Name, property)
	}
	return document.Object().With("type", document.Text("object")).With("properties", properties).JSON()
}

// Extracted returns the values that fit their variables, and the names of those
// that do not. A value that is absent, null or blank was not found.
func (a Action) Extracted(given *document.Node) (values []document.Field, misfits []string) {
	for _, variable := range a.Tool.Variables {
		text := strings.TrimSpace(given.Get(variable.Name).String())
		if text == "" {
			continue
		}
		if fitted, ok := fit(variable, text); ok {
			values = append(values, document.Field{Key: variable.Name, Value: document.Text(fitted)})
		} else {
			misfits = append(misfits, variable.Name)
		}
	}
	return values, misfits
}

func fit(variable graph.Variable, text string) (string, bool) {
	choices := variable.Choices
	switch {
	case variable.Type == "number" || variable.Type == "integer":
		// Leading zeros are kept: authors call a postcode a number.
		return text, document.Scalar("1"+strings.TrimLeft(text, "+-")).Kind == document.Number && strings.ContainsAny(text, "0123456789")
	case variable.Type == "boolean":
		choices = []string{"true", "false"}
	case variable.Type != "enum" || len(choices) == 0 || slices.Contains(choices, text):
		return text, true
	}
	if index := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) }); index >= 0 {
		return choices[index], true
	}
	return "", false
}
