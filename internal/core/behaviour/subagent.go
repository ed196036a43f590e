package behaviour

import (
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

func init() { nodeBehaviours[nodes.NodeSubagent] = nodeBehaviour{load: loadConversation} }

// loadOfferedTools makes any talking node that has tools a subagent.
func loadOfferedTools(l *loader.Loader, node *graph.Node) {
	for _, id := range l.List(node.Source, "tool_ids") {
		if tool := l.FindTool(id, "it is not offered"); tool.Type != graph.MissingTool {
			l.Offer(node, tool)
		}
	}
	for _, definition := range l.Maps(node.Source, "tools") {
		l.Offer(node, LoadTool(l, definition, node.ID))
	}
	if len(node.Tools) > 0 {
		node.Type = graph.NodeType(nodes.NodeSubagent)
	}
}
