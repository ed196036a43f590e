package behaviour

import (
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

func init() { nodeBehaviours[nodes.NodeConversation] = nodeBehaviour{load: loadConversation} }

func loadConversation(l *loader.Loader, node *graph.Node) {
	node.Instruction, _ = l.Line(node.Source)
	if node.Instruction == nil {
		l.Warnf(node.Source.Pos, "no-instruction", "there is no say, prompt or instruction, so the model has only the global prompt to go on")
		node.Instruction = &graph.Line{}
	}
	loadOfferedTools(l, node)
	OfferKnowledge(l, node, LoadKnowledge(l, node.Source))
}
