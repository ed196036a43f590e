package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// NodeCancelTransfer ends a transfer agent's call by returning the caller to the first agent.
//
//	nodes: [{id: give_up, type: cancel_transfer, say: Thanks anyway.}]
const NodeCancelTransfer NodeKind = "cancel_transfer"

// ToolCancelTransfer returns the caller to the first agent, when the model decides to.
const ToolCancelTransfer ToolKind = "cancel_transfer"

func init() {
	defineNode(NodeCancelTransfer, catalog.NodeType{
		Role:  catalog.Acts,
		Line:  catalog.LineAnnouncement,
		Tool:  string(ToolCancelTransfer),
		Slots: []catalog.Slot{catalog.OnError},
		Look:  catalog.Look{Label: "Cancel transfer", Icon: "phone-off", Hue: "orange"},
	})
	defineTool(ToolCancelTransfer, catalog.ToolType{OnLine: true, Ends: EndedByCancelledTransfer})
}
