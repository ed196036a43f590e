package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/interpreter"
)

// A placeholder is not its secret: it has another length, and it does not equal
// what the caller said. So wherever the flow judged a secret, by a condition or a
// schema, a replay takes the verdict from the call.

// standIns is what a replay knows of a record's placeholders.
type standIns struct {
	masker *strings.Replacer // nil if there are none
	// accepted holds, for each tool, the parameters that took a secret.
	accepted map[string][]string
}

// admitPlaceholders makes a flow mask them, and take them where the call took a secret.
func admitPlaceholders(g *graph.Graph, placeholders []string, call []interpreter.Event) standIns {
	if len(placeholders) == 0 {
		return standIns{}
	}
	var pairs []string
	for _, placeholder := range placeholders {
		pairs = append(pairs, placeholder, variables.Mask)
	}
	s := standIns{strings.NewReplacer(pairs...), acceptedSecrets(call)}
	g.Declared.Credentials = append(g.Declared.Credentials, placeholders...)
	adjusted := map[*graph.Tool]bool{nil: true}
	for _, node := range g.Nodes {
		for _, tool := range append(slices.Clip(node.Tools), node.Action) {
			if adjusted[tool] {
				continue
			}
			adjusted[tool] = true
			for i, variable := range tool.Variables {
				if len(variable.Choices) > 0 {
					tool.Variables[i].Choices = slices.Concat(variable.Choices, placeholders)
				}
			}
			if tool.Parameters != nil {
				tool.Parameters = graph.NewJSON(loosen(tool.Parameters.Root, s.accepted[tool.Name]))
			}
		}
	}
	return s
}

func acceptedSecrets(call []interpreter.Event) map[string][]string {
	accepted := map[string][]string{}
	for i, event := range call {
		refused := i+1 < len(call) && call[i+1].ID == event.ID && strings.HasPrefix(call[i+1].Text, "Error: invalid arguments")
		if event.Kind != interpreter.EventToolCall || refused {
			continue
		}
		if arguments, err := document.ParseJSON([]byte(event.Text)); err == nil {
			for _, field := range arguments.Fields {
				if strings.Contains(field.Value.String(), variables.Mask) && !slices.Contains(accepted[event.Name], field.Key) {
					accepted[event.Name] = append(accepted[event.Name], field.Key)
				}
			}
		}
	}
	return accepted
}

// admitListing does for a schema from an MCP server what was done for the flow's.
func (s standIns) admitListing(in interpreter.Input, answered interpreter.Effect) interpreter.Input {
	if call := answered.Call; call != nil && call.Describe && len(s.accepted[call.Name]) > 0 {
		if schema, err := document.ParseJSON([]byte(in.Result.Text)); err == nil {
			in.Result.Text = loosen(schema, s.accepted[call.Name]).String()
		}
	}
	return in
}

// loosen drops what a schema demands of the named properties' values, but for their types.
func loosen(schema *document.Node, names []string) *document.Node {
	for _, name := range names {
		if properties := schema.Get("properties"); properties.Get(name) != nil {
			schema = schema.With("properties", properties.With(name, shapeOf(properties.Get(name))))
		}
	}
	return schema
}

func shapeOf(schema *document.Node) *document.Node {
	shape := schema.Filter(func(field document.Field) bool {
		return slices.Contains([]string{"type", "const", "properties"}, field.Key)
	})
	if items := schema.Get("items"); items != nil {
		shape = shape.With("items", shapeOf(items))
	}
	if properties := schema.Get("properties"); properties != nil {
		for _, field := range properties.Fields {
			shape = loosen(shape, []string{field.Key})
		}
	}
	return shape
}

func (s standIns) within(text string) bool { return s.masker.Replace(text) != text }

// A spy is a scope that notices a placeholder being read.
type spy struct {
	standIns
	session *interpreter.Session
	noticed bool
}

func (s *spy) Lookup(name string) (string, bool) {
	value, set := s.session.Variable(name)
	s.noticed = s.noticed || s.within(value)
	return value, set
}

// routeAsRecorded fixes, for one step, the outcome of each condition that turns on
// a placeholder. In the call, the step's events reach up to end.
func (p *player) routeAsRecorded(in interpreter.Input, end int) (restore func()) {
	replaced := map[*graph.Edge]*condition.Condition{}
	restore = func() {
		for edge, test := range replaced {
			edge.Test = test
		}
	}
	if p.secrets.masker == nil {
		return restore
	}
	// Conditions see the variables that the input sets, and only a trial tells those.
	trial := p.Session.Clone()
	if _, err := trial.Step(in); err != nil {
		return restore
	}
	start := min(len(p.Events), end)
	visited, taken := []string{p.places[start]}, map[string]bool{}
	for _, event := range p.call[start:end] {
		if visited = append(visited, event.Node); event.Kind == interpreter.EventEntered {
			taken[event.Edge.Key] = true
		}
	}
	for _, id := range slices.Compact(visited) {
		was, node := graph.Of(p.record.Flow).ByID[id], p.flow.ByID[p.counterpart(id)]
		if was == nil || node == nil {
			continue
		}
		for _, edge := range node.Exits() {
			if edge.Test != nil && replaced[edge] == nil {
				replaced[edge] = edge.Test
				edge.Test = p.verdict(edge, was, taken, trial)
			}
		}
	}
	return restore
}

// verdict returns the test that an edge is to have in this step. was is its node in
// the call, and taken holds the keys of the edges that the call took.
func (p *player) verdict(edge *graph.Edge, was *graph.Node, taken map[string]bool, trial *interpreter.Session) *condition.Condition {
	scope := &spy{standIns: p.secrets, session: trial}
	edge.Test.Holds(scope)
	exits := was.Exits()
	match := slices.IndexFunc(exits, func(recorded *graph.Edge) bool { return recorded.Key == edge.Key && p.alike(recorded, edge) })
	if match < 0 {
		match = slices.IndexFunc(exits, func(recorded *graph.Edge) bool { return p.alike(recorded, edge) })
	}
	if match >= 0 && (scope.noticed || p.secrets.within(exits[match].Condition)) {
		fixed, _ := condition.NewWhen(fmt.Sprint(taken[exits[match].Key])) // true and false compile
		return fixed
	}
	note := fmt.Sprintf("at node %q, %s reads a secret and is not in the record, so it was judged on a placeholder", edge.From, p.Session.Redact(edge.Condition))
	if scope.noticed && !slices.Contains(p.Notes, note) {
		p.Notes = append(p.Notes, note)
	}
	return edge.Test
}

// alike reports whether an edge has the condition of a recorded one, but for hidden constants.
func (p *player) alike(recorded, edge *graph.Edge) bool {
	_, fits := fill(p.secrets.masker.Replace(recorded.Condition), edge.Condition)
	return fits && recorded.Test != nil
}
