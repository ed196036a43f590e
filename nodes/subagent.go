package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// NodeSubagent is a conversation in which the model may call tools. A conversation
// node that has tools is one.
//
//	nodes:
//	  - id: help
//	    type: subagent
//	    prompt: Answer questions about the caller's order.
//	    tools:
//	      - {name: get_order, description: Look an order up., url: "https://shop.example.com/order"}
const NodeSubagent NodeKind = "subagent"

func init() {
	defineNode(NodeSubagent, catalog.NodeType{
		Role:   catalog.Talks,
		Line:   catalog.LineInstruction,
		Fields: talkingFields,
		Slots:  talkingSlots,
		Look:   catalog.Look{Label: "Subagent", Icon: "bot", Hue: "blue"},
	})
}
