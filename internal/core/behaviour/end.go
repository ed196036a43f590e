package behaviour

import (
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

func init() { nodeBehaviours[nodes.NodeEnd] = nodeBehaviour{load: loadEnd} }

// loadEnd has a long-form line spoken without speak_during_execution too, except
// for a prompt inside a component, where Retell's editor leaves a goodbye.
func loadEnd(l *loader.Loader, node *graph.Node) {
	static := node.Source.Get("instruction").Get("type").String() == "static_text"
	node.Action = toolOf(node)
	node.Action.Announce = l.Announcement(node.Source, static || node.Parent == nil)
	if node.Parent != nil {
		node.Outward = graph.FixedEdge(graph.EdgeOutward, node, node.Parent)
	}
}
