// Package target lists what a flow asks for that one of the server's protocols cannot do.
package target

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// Code is that of every problem found here.
const Code = "not-on-target"

// A Target is a way in to `callflow serve`.
type Target string

// The targets.
const (
	RetellSocket Target = "retell-socket"
	OpenAI       Target = "openai"
	Threads      Target = "threads"
)

// All are the targets, in the order of the manual.
var All = []Target{RetellSocket, OpenAI, Threads}

var voice = []Target{RetellSocket, OpenAI}

// A Gap is one part of a flow, and the targets on which it does not work.
type Gap struct {
	flow.Problem
	Targets []Target
}

// Check returns a warning for each thing that will not work on a target.
func Check(f *flow.Flow, on Target) (problems flow.Problems) {
	for _, gap := range Gaps(f) {
		if slices.Contains(gap.Targets, on) {
			gap.Message = fmt.Sprintf("on %s, %s", on, gap.Message)
			problems = append(problems, gap.Problem)
		}
	}
	return problems
}

// Gaps returns what will not work on some target.
func Gaps(f *flow.Flow) []Gap {
	g := graph.Of(f)
	finder := &finder{graph: g, seen: map[flow.Problem]bool{}}
	finder.settings(g.Agent, agentSettings)
	finder.settings(g.Source, flowSettings)
	for _, tool := range g.SessionTools() {
		finder.tool(tool)
	}
	for _, node := range g.Nodes {
		finder.node = node
		finder.settings(node.Source, nodeSettings)
		for _, tool := range node.AllTools() {
			finder.tool(tool)
		}
	}
	return finder.gaps
}

type finder struct {
	graph *graph.Graph
	// node is nil for the flow as a whole.
	node *graph.Node
	seen map[flow.Problem]bool
	gaps []Gap
}

// add reports a place once, although several nodes may share a tool or a component.
func (f *finder) add(pos document.Pos, targets []Target, format string, args ...any) {
	problem := flow.Problem{
		File: f.graph.File, Line: max(pos.Line, 1), Column: max(pos.Column, 1),
		Severity: document.Warning, Code: Code, Message: fmt.Sprintf(format, args...),
	}
	owner := cmp.Or(f.node, &graph.Node{File: f.graph.File})
	problem.File = owner.File
	if f.seen[problem] {
		return
	}
	f.seen[problem] = true
	problem.Node = owner.ID
	f.gaps = append(f.gaps, Gap{problem, targets})
}
