package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// NodeBridgeTransfer ends a transfer agent's call by joining the caller to whoever answered.
//
//	nodes: [{id: join, type: bridge_transfer, say: Connecting you now.}]
const NodeBridgeTransfer NodeKind = "bridge_transfer"

// ToolBridgeTransfer joins the caller to whoever answered, when the model decides to.
const ToolBridgeTransfer ToolKind = "bridge_transfer"

func init() {
	defineNode(NodeBridgeTransfer, catalog.NodeType{
		Role:  catalog.Acts,
		Line:  catalog.LineAnnouncement,
		Tool:  string(ToolBridgeTransfer),
		Slots: []catalog.Slot{catalog.OnError},
		Look:  catalog.Look{Label: "Bridge transfer", Icon: "phone-forwarded", Hue: "orange"},
	})
	defineTool(ToolBridgeTransfer, catalog.ToolType{OnLine: true, Ends: EndedByBridge})
}
