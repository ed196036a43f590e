package flow

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
)

const maxEquationLength = 20000

// conditionalEdge reads an edge's condition. It returns nil if there is none to use.
func (c *compiler) conditionalEdge(node *graph.Node, source *document.Node, list string, index int) *graph.Edge {
	c.WarnUnknown(source, edgeFields)
	edge := &graph.Edge{Source: source, EdgeInfo: graph.EdgeInfo{
		Kind: graph.EdgePrompt, Key: node.ID + "#" + list + strconv.Itoa(index+1), ID: c.Text(source, "id"), From: node.ID,
	}}
	given := slices.DeleteFunc([]string{"when", "equation", "prompt", "transition_condition"}, func(key string) bool { return source.Get(key) == nil })
	long := source.Get("transition_condition")
	switch {
	case len(given) > 1:
		c.Errorf(source.Field(given[1]).Pos, "conflict", "give an edge either %s or %s, not both", given[0], given[1])
		return nil
	case len(given) == 0 && source.Get("condition").String() != "":
		edge.Prompt = c.Template(source, "condition") // older exports
	case len(given) == 0 && wired(source):
		c.Errorf(source.Pos, "missing-field", "an edge needs a condition: prompt, when or transition_condition; for a way with none, use else, next or always")
		return nil
	case len(given) == 0:
	case given[0] == "when":
		edge.Kind = graph.EdgeWhen
		edge.Test = c.when(source)
	case given[0] == "equation":
		edge.Kind = graph.EdgeEquation
		edge.Test = c.shortEquations(source)
	case given[0] == "prompt":
		edge.Prompt = c.Template(source, "prompt")
	case !c.Expect(long, document.Map, "transition_condition"):
		return nil
	case c.OneOf(long, "type", "prompt", "equation") == "equation" || long.Get("type") == nil && long.Get("equations") != nil:
		edge.Kind = graph.EdgeEquation
		edge.Test = c.equations(long)
	default:
		edge.Prompt = c.Template(long, "prompt")
	}
	switch {
	case edge.Test != nil:
		edge.Condition = edge.Test.String()
	case edge.Kind != graph.EdgePrompt:
		return nil
	case edge.Prompt == nil && (wired(source) || list != ""):
		c.Warnf(source.Pos, "empty-condition", "an edge has an empty prompt, so the model has only its destination's name to go on")
	}
	asWritten(edge)
	return edge
}

func (c *compiler) when(edge *document.Node) *condition.Condition {
	source := edge.Get("when")
	if source.Kind >= document.List {
		c.Expect(source, document.String, "when")
		return nil
	}
	test, err := condition.NewWhen(source.Text)
	if err != nil {
		c.Errorf(source.Pos, "bad-condition", "the condition does not compile: %v", err)
		return nil
	}
	c.warnOfBraces(test.Term(), source.Pos, "when")
	return test
}

func (c *compiler) warnOfBraces(term *condition.Term, pos document.Pos, key string) {
	term.Walk(func(part *condition.Term) {
		if part.Op != condition.Text {
			return
		}
		if names := template.New(part.Text).Names(); len(names) > 0 {
			c.Warnf(pos, "ignored", "{{%s}} is not filled in inside %s; name the variable without quotes and braces", names[0], key)
		}
	})
}

func (c *compiler) shortEquations(edge *document.Node) *condition.Condition {
	text, pos := c.Text(edge, "equation"), edge.Get("equation").Pos
	if len(text) > maxEquationLength {
		c.Errorf(pos, "too-large", "the equation is longer than the limit of %d bytes", maxEquationLength)
		return nil
	}
	equations, joiner, err := condition.ParseEquations(text)
	if err != nil {
		c.Errorf(pos, "bad-condition", "%v", err)
		return nil
	}
	var tests []*condition.Condition
	for _, equation := range equations {
		tests = c.appendEquation(tests, equation, pos)
	}
	return condition.Join(joiner, tests)
}

func (c *compiler) equations(long *document.Node) *condition.Condition {
	var tests []*condition.Condition
	equations := c.List(long, "equations")
	if len(equations) == 0 {
		c.Warnf(long.Pos, "empty-condition", "an edge has no equations, so it is never taken")
	}
	for _, source := range equations {
		if source.Kind != document.Map {
			c.Errorf(source.Pos, "bad-condition", "an equation is %v, but must be a map; write it as %s", source.Kind, longEquation(source.Text))
			continue
		}
		operator := strings.ToLower(strings.TrimSpace(c.Text(source, "operator")))
		equation := condition.Comparison{Left: c.Text(source, "left"), Operator: operator, Right: c.Text(source, "right")}
		tests = c.appendEquation(tests, equation, cmp.Or(source.Get("operator"), source).Pos)
	}
	joiner := c.OneOf(long, "operator", condition.All, condition.Any)
	return condition.Join(cmp.Or(joiner, condition.All), tests)
}

func (c *compiler) appendEquation(tests []*condition.Condition, equation condition.Comparison, pos document.Pos) []*condition.Condition {
	test, err := condition.NewEquation(equation)
	if err != nil {
		c.Errorf(pos, "bad-condition", "%v", err)
		return tests
	}
	return append(tests, test)
}

// longEquation shows how to write an equation that was given as text.
func longEquation(text string) string {
	equation := condition.Comparison{Left: "{{name}}", Operator: "==", Right: "value"}
	if parsed, _, err := condition.ParseEquations(text[:min(len(text), maxEquationLength)]); err == nil {
		equation = parsed[0]
	}
	fields := document.Texts("left", equation.Left, "operator", equation.Operator, "right", equation.Right)
	return fields.Filter(func(field document.Field) bool { return field.Value.Text != "" }).String()
}
