package behaviour

import (
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

func init() {
	nodeBehaviours[nodes.NodeFunction] = nodeBehaviour{load: loadFunction, summary: actionName}
}

func loadFunction(l *loader.Loader, node *graph.Node) {
	if l.Text(node.Source, "tool_id") == "" {
		l.Line(node.Source) // for its own problems
		return
	}
	// The node's own fields must not change the function for its other users.
	own := *l.FindTool(node.Source.Get("tool_id"), "calling it gives an Error: result")
	node.Action = &own
	loadStep(l, node)
}

func actionName(node *graph.Node) string { return node.Action.Name }
