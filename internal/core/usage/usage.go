// Package usage says where a flow reads and sets its variables.
package usage

import (
	"slices"
	"time"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
)

// Use says what a variable is read for.
type Use int

// The uses of a variable.
const (
	Spoken    Use = iota // in a static sentence
	Prompted             // in an instruction to the model
	Tested               // in a condition
	Needed               // in arguments or a URL: the tool fails without it
	Mentioned            // anywhere else
)

// A Read is one place where a flow reads a variable.
type Read struct {
	Name string
	Use  Use
	// Node is nil for the flow's own text. Edge is set for a condition.
	Node   *graph.Node
	Edge   *graph.Edge
	Source *document.Node
}

// Reads returns where a flow reads variables.
func Reads(g *graph.Graph) []Read {
	r := &reader{}
	r.template(g.Prompt, Mentioned, g.Source)
	r.template(g.ModelErrorLine, Mentioned, g.Source)
	r.template(g.HoldingLine, Mentioned, g.Source)
	r.template(g.Greeting, Mentioned, g.Source)
	for _, node := range g.Nodes {
		r.node = node
		r.line(node.Instruction, node.Source)
		for _, tool := range node.AllTools() {
			r.tool(tool)
		}
		for _, edge := range node.Drawn() {
			r.edge(edge)
		}
	}
	return r.reads
}

// ReadsOf returns where one tool reads variables.
func ReadsOf(tool *graph.Tool) []Read {
	r := &reader{node: &graph.Node{}}
	r.tool(tool)
	return r.reads
}

// Inputs returns the first read of each variable that only the host can set:
// no node does, and it has no default.
func Inputs(g *graph.Graph) (inputs []Read) {
	settled := map[string]bool{}
	for name := range g.Declared.Defaults {
		settled[name] = true
	}
	for _, node := range append([]*graph.Node{BeforeCall(g)}, g.Nodes...) {
		for _, name := range Writes(node) {
			settled[name] = true
		}
	}
	for _, read := range Reads(g) {
		if !settled[read.Name] && !System(read.Name) {
			inputs = append(inputs, read)
		}
		settled[read.Name] = true
	}
	return inputs
}

type reader struct {
	node  *graph.Node
	reads []Read
}

func (r *reader) template(text *template.Template, use Use, source *document.Node) {
	for _, name := range text.Names() {
		r.reads = append(r.reads, Read{Name: name, Use: use, Node: r.node, Source: source})
	}
}

func (r *reader) line(line *graph.Line, source *document.Node) {
	if line != nil && line.Static {
		r.template(line.Text, Spoken, source)
	} else if line != nil {
		r.template(line.Text, Prompted, source)
	}
}

func (r *reader) json(value *graph.JSON, use Use) {
	if value != nil {
		value.Root.Transform(func(scalar *document.Node) *document.Node {
			r.template(template.New(scalar.Text), use, scalar)
			return scalar
		})
	}
}

func (r *reader) tool(tool *graph.Tool) {
	source := r.node.Source
	if tool != r.node.Action {
		source = tool.Source
	}
	r.line(tool.Announce, source)
	if tool.Announce == nil && tool.Arguments == nil {
		r.template(tool.Instruction, Mentioned, source)
	}
	r.template(tool.Description, Mentioned, tool.Source)
	r.json(tool.Arguments, Needed)
	r.json(tool.Parameters, Mentioned)
	r.json(tool.Settings, Mentioned)
	for _, variable := range tool.Variables {
		r.template(variable.Description, Mentioned, tool.Source)
	}
	if server := tool.Server; server != nil {
		r.template(server.URL, Needed, server.Source)
		for _, pair := range slices.Concat(server.Headers, server.Query) {
			r.template(pair.Value, Mentioned, server.Source)
		}
	}
}

func (r *reader) edge(edge *graph.Edge) {
	r.template(edge.Prompt, Mentioned, edge.Source)
	r.json(edge.Parameters, Mentioned)
	if edge.Test != nil {
		for _, name := range NamesIn(edge.Test.Term()) {
			r.reads = append(r.reads, Read{name, Tested, r.node, edge, edge.Source})
		}
	}
}

// NamesIn returns the variables of a condition, each once.
func NamesIn(t *condition.Term) (names []string) {
	t.Walk(func(part *condition.Term) {
		if part.Op == condition.Variable && !slices.Contains(names, part.Text) {
			names = append(names, part.Text)
		}
	})
	return names
}

// BeforeCall returns the pre-session tools as the tools of a node.
func BeforeCall(g *graph.Graph) *graph.Node {
	return &graph.Node{Tools: graph.ToolsIn(g.Report.Before)}
}

// Writes returns the variables that a node's tools and edges can set.
func Writes(node *graph.Node) (names []string) {
	for _, tool := range node.AllTools() {
		for _, variable := range tool.Variables {
			names = append(names, variable.Name)
		}
		for _, output := range tool.Outputs {
			names = append(names, output.Name)
		}
		if tool.StatusVariable != "" {
			names = append(names, tool.StatusVariable)
		}
	}
	for _, edge := range node.Edges {
		for _, field := range ParametersIn(edge) {
			names = append(names, field.Key)
		}
	}
	return names
}

// ParametersIn returns what the model stores as it takes an edge.
func ParametersIn(edge *graph.Edge) []document.Field {
	if edge.Parameters == nil || edge.Parameters.Root.Get("properties") == nil {
		return nil
	}
	return edge.Parameters.Root.Get("properties").Fields
}

// The session's variables that follow what happens in the call.
const (
	LastUserMessage = "last_user_message"
	ToolError       = "tool_error"
)

var (
	placeNames = []string{"current_node", "previous_node", "current_agent_state", "previous_agent_state"}
	callNames  = []string{"session_type", "call_type", "call_id", "chat_id"}
)

// System reports whether the session itself gives a variable its value.
func System(name string) bool {
	return name == LastUserMessage || name == ToolError || TellsTime(name) || NamesPlace(name) || slices.Contains(callNames, name)
}

// NamesPlace reports whether a variable holds the name of a node that the call is or was at.
func NamesPlace(name string) bool { return slices.Contains(placeNames, name) }

// TellsTime reports whether a variable follows the clock.
func TellsTime(name string) bool {
	_, clock := variables.Clock(name, time.Time{}, "UTC")
	return clock || name == "session_duration" || name == "session_duration_ms"
}
