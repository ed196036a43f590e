package behaviour

import (
	"cmp"
	"encoding/json"
	"regexp"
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
		tool.Variables = append(tool.Variables, LoadVariable(l, source))
	}
	if len(tool.Variables) == 0 {
		l.Warnf(tool.Source.Pos, "missing-field", "there are no variables to extract")
	}
}

// LoadVariable reads a value for the model to give.
func LoadVariable(l *loader.Loader, source *document.Node) graph.Variable {
	l.WarnUnknown(source, VariableKeys)
	description := l.Text(source, "description")
	required := l.Bool(source, "required", false)
	if only := l.Text(source, "conditional_prompt"); only != "" && !required {
		description += "\nGive it only if: " + only
	}
	variable := graph.Variable{
		Name:        loader.VariableName(l.Required(source, "name", "a variable")),
		Type:        cmp.Or(l.OneOf(source, "type", "string", "enum", "boolean", "number", "integer"), "string"),
		Description: template.New(description),
		Examples:    l.Texts(source, "examples"),
		Required:    required,
	}
	variable.Choices, variable.ChoicesFrom = loadChoices(l, source)
	if variable.ChoicesFrom != nil {
		variable.Type = "enum"
	} else if variable.Type == "enum" && len(variable.Choices) == 0 {
		l.Warnf(source.Pos, "missing-field", "enum %q has no choices, so it takes any text", variable.Name)
		variable.Type = "string"
	}
	return variable
}

// loadChoices reads a list, or the template that is to give one.
func loadChoices(l *loader.Loader, source *document.Node) (fixed []string, from *template.Template) {
	if given := source.Get("choices"); given != nil && given.Kind == document.String && len(template.New(given.Text).Names()) > 0 {
		return nil, template.New(strings.TrimSpace(given.Text))
	}
	fixed = l.Texts(source, "choices")
	if len(fixed) == 1 && len(template.New(fixed[0]).Names()) > 0 {
		l.Warnf(source.Get("choices").Pos, "ignored", "a template in a list of choices is not filled in; write choices: %q", fixed[0])
	}
	return fixed, nil
}

// variables returns those to extract, with the choices that they have now.
func (a Action) variables() []graph.Variable {
	all := slices.Clone(a.Tool.Variables)
	for i, variable := range all {
		if variable.ChoicesFrom == nil {
			continue
		}
		if list, complete := variable.ChoicesFrom.Fill(a.Vars.Shown); complete {
			all[i].Choices = slices.Concat(variable.Choices, distinct(document.ItemsIn(list)))
		}
	}
	return all
}

// distinct is for a schema, whose enum may not repeat a value.
func distinct(items []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item string) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// extractionSchema requires as little as it can: a model that must give a value invents one.
func (a Action) extractionSchema() json.RawMessage {
	properties, required := document.Object(), document.ListOf()
	for _, variable := range a.variables() {
		if variable.Type == "enum" && len(variable.Choices) == 0 {
			continue // its list is empty, so nothing would fit
		}
		// Left unset, it would pass the author's test of != "".
		_, set := a.Vars.Lookup(variable.Name)
		orBlank := variable.BlankTested && !set
		properties = properties.With(variable.Name, a.propertyOf(variable, orBlank))
		named := slices.ContainsFunc(required.Items, func(name *document.Node) bool { return name.Text == variable.Name })
		if (variable.Required || orBlank) && !named {
			required.Items = append(required.Items, document.Text(variable.Name))
		}
	}
	schema := document.Texts("type", "object").With("properties", properties)
	if len(required.Items) > 0 {
		schema = schema.With("required", required)
	}
	return schema.JSON()
}

// propertyOf describes one variable. With orBlank it is text, which may be "".
func (a Action) propertyOf(variable graph.Variable, orBlank bool) *document.Node {
	kind, choices := variable.Type, variable.Choices
	lines := []string{variable.Description.Render(a.Vars.Shown)}
	if len(variable.Examples) > 0 {
		lines = append(lines, "Examples: "+strings.Join(variable.Examples, "; "))
	}
	switch {
	case kind == "enum":
		kind = "string"
	case kind == "boolean" && orBlank:
		choices = booleans
	case kind != "string" && orBlank:
		lines = append(lines, "Write the "+kind+" in digits.")
		choices = nil
	default:
		choices = nil
	}
	if orBlank {
		kind = "string"
		lines = append(lines, `Give "" if the conversation does not say.`)
	}
	property := document.Texts("type", kind, "description", strings.Join(lines, "\n"))
	if len(choices) > 0 {
		listed := document.ListOf()
		for _, choice := range choices {
			listed.Items = append(listed.Items, document.Text(choice))
		}
		if orBlank && !slices.Contains(choices, "") {
			listed.Items = append(listed.Items, document.Text(""))
		}
		property = property.With("enum", listed)
	}
	if orBlank {
		property = property.With("default", document.Text(""))
	}
	return property
}

// Extracted returns the values that fit their variables, and the names of those that
// do not. A value that is absent or null was not found. "" is stored, as on Retell.
func (a Action) Extracted(given *document.Node) (values []document.Field, misfits []string) {
	for _, variable := range a.variables() {
		value := given.Get(variable.Name)
		if value == nil {
			continue
		}
		if fitted, ok := fit(variable, strings.TrimSpace(value.String())); ok {
			values = append(values, document.Field{Key: variable.Name, Value: document.Text(fitted)})
		} else {
			misfits = append(misfits, variable.Name)
		}
	}
	return values, misfits
}

// Leading zeros are kept: authors call a postcode a number.
var (
	decimalNumber = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
	wholeNumber   = regexp.MustCompile(`^([+-]?\d+)(\.0*)?$`)
	booleans      = []string{"true", "false"}
)

func fit(variable graph.Variable, text string) (string, bool) {
	choices := variable.Choices
	switch {
	case text == "":
		return "", true
	case variable.Type == "number":
		return text, decimalNumber.MatchString(text)
	case variable.Type == "integer":
		return wholeNumber.ReplaceAllString(text, "$1"), wholeNumber.MatchString(text)
	case variable.Type == "boolean":
		choices = booleans
	case variable.Type != "enum" || slices.Contains(choices, text):
		return text, true
	}
	if index := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) }); index >= 0 {
		return choices[index], true
	}
	return "", false
}
