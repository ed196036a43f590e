// Package usage says where a flow reads and sets its variables.
package usage

import (
	"slices"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
)

// Use says what a variable is read for.
type Use int

// The uses of a variable.
const (
	Spoken    Use = iota // in a static sentence
	Prompted             // in an instruction to the model
	Tested               // in a condition
	Assigned             // in a node's set or compute: its variable is left unset without it
	Needed               // in arguments or a URL: the tool fails without it
	Mentioned            // anywhere else
)

// A Read is one place where a flow reads a variable.
type Read struct {
	Name string
	// Placeholder is how it was written, with any path and filters.
	Placeholder string
	Use         Use
	// Node is nil for the flow's own text. Edge is set for a condition.
	Node   *graph.Node
	Edge   *graph.Edge
	Source *document.Node
}

// HasDefault reports whether the placeholder has a value although its variable is unset.
func (r Read) HasDefault() bool {
	return !template.IsPlain(r.Placeholder) && template.ParseReference(r.Placeholder).HasDefault()
}

// Reads returns where a flow reads variables.
func Reads(g *graph.Graph) []Read {
	r := &reader{}
	r.template(g.Prompt, Mentioned, g.Source)
	r.template(g.ModelErrorLine, Mentioned, g.Source)
	r.template(g.HoldingLine, Mentioned, g.Source)
	r.template(g.Greeting, Mentioned, g.Source)
	if g.Voicemail != nil {
		r.template(g.Voicemail.Text, Mentioned, g.Agent)
	}
	for _, node := range g.Nodes {
		r.node = node
		for _, assignment := range node.Assignments {
			r.assignment(assignment)
		}
		r.line(node.Instruction, node.Source)
		for _, tool := range node.AllTools() {
			r.tool(tool)
		}
		for _, edge := range node.Drawn() {
			r.edge(edge)
		}
	}
	if slices.ContainsFunc(r.reads, func(read Read) bool { return !template.IsPlain(read.Name) }) {
		known := KnownIn(g, r.reads)
		for i, read := range r.reads {
			r.reads[i].Name = known.Behind(read.Placeholder)
		}
	}
	return r.reads
}

// PlaceholdersOf returns what an assignment reads, each once.
func PlaceholdersOf(assignment graph.Assignment) (placeholders []string) {
	r := &reader{}
	r.assignment(assignment)
	for _, read := range r.reads {
		placeholders = append(placeholders, read.Placeholder)
	}
	slices.Sort(placeholders)
	return slices.Compact(placeholders)
}

// ReadsOf returns where one tool reads variables. Each name is as it was written.
func ReadsOf(tool *graph.Tool) []Read {
	r := &reader{node: &graph.Node{}}
	r.tool(tool)
	return r.reads
}

// Inputs returns the first read of each variable that only the host can set:
// no node does, and it has no default.
func Inputs(g *graph.Graph) []Read {
	return firstUnsettled(g, slices.DeleteFunc(Reads(g), Read.HasDefault))
}

// FromHost is [Inputs], with those that a default filter stands in for.
func FromHost(g *graph.Graph) []Read { return firstUnsettled(g, Reads(g)) }

func firstUnsettled(g *graph.Graph, reads []Read) (first []Read) {
	settled := settledIn(g)
	for _, read := range reads {
		if !settled[read.Name] && !System(read.Name) {
			first = append(first, read)
			settled[read.Name] = true
		}
	}
	return first
}

type reader struct {
	node  *graph.Node
	reads []Read
}

func (r *reader) template(text *template.Template, use Use, source *document.Node) {
	for _, name := range text.Names() {
		r.reads = append(r.reads, Read{Name: name, Placeholder: name, Use: use, Node: r.node, Source: source})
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

func (r *reader) assignment(assignment graph.Assignment) {
	r.json(assignment.Template, Assigned)
	if assignment.Expression == nil {
		return
	}
	term := assignment.Expression.Term()
	for _, name := range NamesIn(term) {
		use := Assigned
		if AllowsUnset(term, name) {
			use = Mentioned
		}
		r.reads = append(r.reads, Read{Name: name, Placeholder: name, Use: use, Node: r.node, Source: assignment.Source})
	}
}

// AllowsUnset reports whether a condition or an expression reckons with a variable that has no value.
func AllowsUnset(test *condition.Term, name string) (allows bool) {
	test.Walk(func(t *condition.Term) {
		about := slices.ContainsFunc(t.Args, func(arg *condition.Term) bool { return arg.Op == condition.Variable && arg.Text == name })
		withNil := slices.ContainsFunc(t.Args, func(arg *condition.Term) bool { return arg.Op == condition.Nil })
		allows = allows || about && (withNil || t.Op == "exists" || t.Op == "??" || t.Op == condition.Equation && len(t.Args) == 1)
	})
	return allows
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
		r.template(variable.ChoicesFrom, Prompted, tool.Source)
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
			r.reads = append(r.reads, Read{Name: name, Placeholder: name, Use: Tested, Node: r.node, Edge: edge, Source: edge.Source})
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

// Writes returns the variables that a node, its tools and its edges can set.
func Writes(node *graph.Node) (names []string) {
	for _, assignment := range node.Assignments {
		names = append(names, assignment.Name)
	}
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
