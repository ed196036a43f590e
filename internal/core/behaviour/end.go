package behaviour

import (
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

func init() { nodeBehaviours[nodes.NodeEnd] = nodeBehaviour{load: loadEnd} }

// loadEnd has a long-form line spoken without speak_during_execution too, except inside
// a component, where Retell's editor leaves a goodbye or "Component completed".
func loadEnd(l *loader.Loader, node *graph.Node) {
	node.Action = toolOf(node)
	node.Action.Announce = l.Announcement(node.Source, node.Parent == nil)
	if node.Parent != nil {
		node.Outward = graph.FixedEdge(graph.EdgeOutward, node, node.Parent)
	}
}
