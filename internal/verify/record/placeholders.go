package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/interpreter"
)

// A placeholder is not its secret: it has another length, and it does not equal
// what the caller said. So wherever the flow judged a secret, by a condition or a
// schema, a replay takes the verdict from the call.

// secretParameters holds, for each tool, the parameters that were given a secret.
type secretParameters map[string][]string

// standIns is what a replay knows of a record's placeholders.
type standIns struct {
	placeholders []string
	masker       *strings.Replacer
	accepted     secretParameters
	// keyed are the variables whose values are stand-ins for keys.
	keyed map[string]bool
}

func (s standIns) none() bool { return len(s.placeholders) == 0 && len(s.keyed) == 0 }

func (r *Record) standIns(accepted secretParameters) standIns {
	placeholders := r.placeholders
	var pairs []string
	for _, placeholder := range placeholders {
		pairs = append(pairs, placeholder, variables.Mask)
	}
	return standIns{placeholders, strings.NewReplacer(pairs...), accepted, keyedSecrets(graph.Of(r.Flow))}
}

// secretArguments looks at the calls that were sent, and at all calls.
func secretArguments(steps []Step) (sent, all secretParameters) {
	sent, all = secretParameters{}, secretParameters{}
	for _, step := range steps {
		for _, event := range step.Events {
			if event.Kind != interpreter.EventToolCall {
				continue
			}
			all.add(event)
			failure := func(other interpreter.Event) bool {
				return other.Kind == interpreter.EventToolError && other.ID == event.ID
			}
			if !slices.ContainsFunc(step.Events, failure) {
				sent.add(event)
			}
		}
	}
	return sent, all
}

func (s secretParameters) add(call interpreter.Event) {
	arguments, err := document.ParseJSON([]byte(call.Text))
	if err != nil {
		return
	}
	for _, field := range arguments.Fields {
		if strings.Contains(field.Value.String(), variables.Mask) && !slices.Contains(s[call.Name], field.Key) {
			s[call.Name] = append(s[call.Name], field.Key)
		}
	}
}

// admitting returns a flow like f that masks the placeholders, takes them where
// the call took a secret, and asks the player for its verdicts.
func (p *player) admitting(f *flow.Flow) *flow.Flow {
	if p.secrets.none() {
		return f
	}
	g := graph.Rewriter{Node: p.judgeAssignments, Edge: p.judged, Tool: p.secrets.admit}.Rewrite(graph.Of(f))
	g.Declared.Credentials = slices.Concat(g.Declared.Credentials, p.secrets.placeholders)
	admitting := new(flow.Flow)
	graph.Set(admitting, g)
	return admitting
}

func (p *player) judged(edge *graph.Edge) graph.Edge {
	judged := *edge
	if edge.Test != nil {
		judged.Test = edge.Test.DecidedBy(func(scope condition.Scope) bool {
			if held, known := p.verdicts[edge]; known {
				return held
			}
			return edge.Test.Holds(scope)
		})
	}
	return judged
}

func (s standIns) admit(tool *graph.Tool) graph.Tool {
	admitting := *tool
	admitting.Variables = slices.Clone(tool.Variables)
	for i, variable := range tool.Variables {
		if len(variable.Choices) > 0 || variable.ChoicesFrom != nil {
			admitting.Variables[i].Choices = slices.Concat(variable.Choices, s.placeholders)
		}
	}
	if accepted := s.accepted[tool.Name]; accepted != nil && tool.Parameters != nil {
		admitting.Parameters = graph.NewJSON(loosen(tool.Parameters.Root, accepted))
	}
	return admitting
}

// admitListing does for a schema from an MCP server what was done for the flow's.
func (s standIns) admitListing(in interpreter.Input, answered interpreter.Effect) interpreter.Input {
	if call := answered.Call; call != nil && call.Describe && !s.none() && len(s.accepted[call.Name]) > 0 {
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
	shape := schema.Only("type", "const", "properties")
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
	lookup  func(name string) (string, bool)
	noticed bool
}

func (s *spy) Lookup(name string) (string, bool) {
	value, set := s.lookup(name)
	s.noticed = s.noticed || s.within(value) || set && s.keyed[name]
	return value, set
}

// takeVerdicts fixes, for one step, the outcome of each condition that turns on
// a placeholder. In the call, the step's events reach up to end.
func (p *player) takeVerdicts(in interpreter.Input, end int) {
	clear(p.verdicts)
	if p.secrets.none() {
		return
	}
	start := min(len(p.Events), end)
	p.stepEvents = p.call[start:end]
	// Conditions see the variables that the input sets, and only a trial tells those.
	trial := p.Session.Clone()
	if _, err := trial.Step(in); err != nil {
		return
	}
	visited, taken := []string{p.places[start]}, map[string]bool{}
	for _, event := range p.stepEvents {
		visited = append(visited, event.Node)
		if event.Kind == interpreter.EventEntered {
			taken[event.Edge.Key] = true
		}
	}
	for _, id := range slices.Compact(visited) {
		was, node := graph.Of(p.record.Flow).ByID[id], p.flow.ByID[p.counterpart(id)]
		if was == nil || node == nil {
			continue
		}
		for _, edge := range node.Exits() {
			if edge.Test != nil {
				p.takeVerdict(edge, was, taken, trial)
			}
		}
	}
}

// takeVerdict is for one edge. was is its node in the call, and taken holds the
// keys of the edges that the call took.
func (p *player) takeVerdict(edge *graph.Edge, was *graph.Node, taken map[string]bool, trial *interpreter.Session) {
	scope := &spy{standIns: p.secrets, lookup: trial.Variable}
	edge.Test.Holds(scope)
	exits := was.Exits()
	match := slices.IndexFunc(exits, func(recorded *graph.Edge) bool { return recorded.Key == edge.Key && p.alike(recorded, edge) })
	if match < 0 {
		match = slices.IndexFunc(exits, func(recorded *graph.Edge) bool { return p.alike(recorded, edge) })
	}
	if match >= 0 && (scope.noticed || p.secrets.within(exits[match].Condition)) {
		p.verdicts[edge] = taken[exits[match].Key]
		return
	}
	note := fmt.Sprintf("at node %q, %s reads a secret and is not in the record, so it was judged on a placeholder", edge.From, p.Session.Redact(edge.Condition))
	if scope.noticed && !slices.Contains(p.Notes, note) {
		p.Notes = append(p.Notes, note)
	}
}

// alike reports whether an edge has the condition of a recorded one, but for hidden constants.
func (p *player) alike(recorded, edge *graph.Edge) bool {
	_, fits := fill(p.secrets.masker.Replace(recorded.Condition), edge.Condition)
	return fits && recorded.Test != nil
}
