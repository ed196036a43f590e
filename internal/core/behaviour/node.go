// Package behaviour says what each type of node and tool does: how it is read
// into the graph, how its call is built, and what its result changes. There is
// one file for each type that package nodes describes. It does no I/O.
package behaviour

import (
	"cmp"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

// A nodeBehaviour is what sets one type of node apart.
type nodeBehaviour struct {
	// load reads the type's own fields into the node.
	load func(l *loader.Loader, node *graph.Node)
	// summary, if set, says what the node does better than its line would.
	summary func(node *graph.Node) string
}

var nodeBehaviours = map[nodes.NodeKind]nodeBehaviour{}

// LoadNode reads what a node of a known type says and does. Its edges are left to the caller.
func LoadNode(l *loader.Loader, node *graph.Node) {
	if unfinished := l.Require(node.Source, node.Type.Fields); unfinished != "" {
		node.Action = graph.NewMissingTool(node.ID, node.ID, unfinished)
		return
	}
	nodeBehaviours[node.Kind()].load(l, node)
}

// Summary returns what a node runs, or "" if its line says it all.
func Summary(node *graph.Node) string {
	if summary := nodeBehaviours[node.Kind()].summary; summary != nil && node.Action != nil {
		return summary(node)
	}
	return ""
}

// toolOf returns a new tool of the type that a node's type calls.
func toolOf(node *graph.Node) *graph.Tool {
	of, _ := catalog.Tool(node.Type.Tool)
	return &graph.Tool{Type: of, Name: of.Name, Key: node.ID, Source: node.Source}
}

// loadAction reads a node that is its type's tool, run at a fixed step.
func loadAction(l *loader.Loader, node *graph.Node) { loadNamedAction(l, node, node.Type.Tool) }

// loadNamedAction is loadAction for a tool that has another name in transcripts.
func loadNamedAction(l *loader.Loader, node *graph.Node, name string) {
	node.Action = toolOf(node)
	node.Action.Name = name
	loadOwnFields(l, node.Action)
	loadStep(l, node)
}

// loadStep reads how a node calls its action and what it keeps of the result.
func loadStep(l *loader.Loader, node *graph.Node) {
	tool := node.Action
	tool.Announce = l.Announcement(node.Source, false)
	if line, _ := l.Line(node.Source); line != nil && !line.Static {
		tool.Instruction = line.Text
	}
	if wait := node.Type.Fields.Get("wait_for_result"); wait.Key != "" {
		tool.Background = !l.Switch(node.Source, wait)
	}
	own := node.Source.Only(node.Type.Fields.Keys()...)
	l.Outputs(tool, own)
	tool.Parameters = cmp.Or(parametersOf(l, tool, own), tool.Parameters)
	if own.Get("arguments") != nil {
		tool.Arguments = graph.NewJSON(cmp.Or(l.Map(own, "arguments"), document.Object()))
	}
}

// loadSilent reads a node that has no use for a line.
func loadSilent(l *loader.Loader, node *graph.Node) {
	if _, short := l.Line(node.Source); short {
		l.Warnf(node.Source.Pos, "ignored", "a %s node is silent; its say or prompt is ignored", node.Type)
	}
}
