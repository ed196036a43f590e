package search

import (
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/nodes"
)

// An outline is a flow without its words and data. Each condition, and each
// tool's need for variables, has become a question: a variable whose value the
// search chooses when the interpreter looks it up.
type outline struct {
	graph     *graph.Graph
	edges     map[string]*graph.Edge // the flow's own, by key
	questions map[string]question
	variables *variableSet
}

// A question is whether an edge's condition holds, or with no edge, whether a tool can start.
type question struct {
	formula *formula
	edge    *graph.Edge
}

var words = template.New(".")

func newOutline(g *graph.Graph, vs *variableSet) *outline {
	o := &outline{edges: map[string]*graph.Edge{}, questions: map[string]question{}, variables: vs}
	o.graph = graph.Rewriter{Node: stripWords, Edge: o.edge, Tool: o.tool}.Rewrite(g)
	o.graph.Declared = variables.Declared{}
	o.graph.Prompt = nil
	o.graph.HoldingLine = nil
	o.graph.Voicemail = nil // it only ends a call
	o.graph.ModelErrorLine = words
	if g.Greeting != nil {
		o.graph.Greeting = words
	}
	return o
}

func stripWords(node *graph.Node) {
	node.Name = strconv.Itoa(node.Index)
	node.Examples = nil
	node.Assignments = nil
	if line := node.Instruction; line != nil {
		node.Instruction = &graph.Line{Static: line.Static, Text: wordsOf(line)}
	}
	if node.Global != nil {
		node.Global.Examples = nil
	}
}

func wordsOf(line *graph.Line) *template.Template {
	if line.Static && strings.TrimSpace(line.Text.Source()) == "" {
		return nil
	}
	return words
}

func (o *outline) edge(edge *graph.Edge) graph.Edge {
	o.edges[edge.Key] = edge
	bare := graph.Edge{EdgeInfo: edge.EdgeInfo}
	if edge.Test != nil {
		bare.Test, _ = condition.NewWhen(o.ask(question{o.variables.formulas[edge.Test], edge})) // a name always compiles
	}
	return bare
}

func (o *outline) tool(tool *graph.Tool) graph.Tool {
	bare := graph.Tool{
		Type: tool.Type, Name: tool.Name, Key: tool.Key, Missing: tool.Missing, SpeakAfter: tool.SpeakAfter, Background: tool.Background,
	}
	if tool.Announce != nil {
		bare.Announce = &graph.Line{Static: true, Text: wordsOf(tool.Announce)}
	}
	if tool.CanFail() && !tool.EndsCall() {
		bare.Type = graph.ToolType(nodes.ToolHost)
	}
	if tool.CanFail() && tool.Missing == "" {
		ready := o.ask(question{formula: o.variables.needsOf(tool)})
		bare.Arguments = graph.NewJSON(document.Object().With("ready", document.Text("{{"+ready+"}}")))
	}
	return bare
}

func (o *outline) ask(q question) string {
	name := "q" + strconv.Itoa(len(o.questions))
	o.questions[name] = q
	return name
}

// answers is the scope of one step. It says yes to one question, and keeps the
// order in which the interpreter asked them.
type answers struct {
	questions map[string]question
	yes       string
	asked     []string
}

func (a *answers) Lookup(name string) (string, bool) {
	if _, known := a.questions[name]; !known {
		return "", false
	}
	if n := len(a.asked); n == 0 || a.asked[n-1] != name {
		a.asked = append(a.asked, name)
	}
	if name == a.yes {
		return "true", true
	}
	return "", false
}

func each[T, U any](items []T, change func(T) U) []U {
	var changed []U
	for _, item := range items {
		changed = append(changed, change(item))
	}
	return changed
}
