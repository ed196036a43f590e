package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// NodePressDigit listens in silence, and presses keys as its prompt says. It is for a
// call to a phone menu.
//
//	start_node_id: menu
//	nodes:
//	  - id: menu
//	    type: press_digit
//	    prompt: Choose the option for billing.
//	    edges: [{prompt: A person has answered, to: ask}]
//	  - {id: ask, say: I am calling about an invoice.}
const NodePressDigit NodeKind = "press_digit"

// ToolPressDigit presses the keys that the model picks.
const ToolPressDigit ToolKind = "press_digit"

func init() {
	fields := catalog.Fields{{Key: "delay_ms", Kind: catalog.Number, Label: "Delay in ms", Help: "The wait before pressing, passed to the host."}}
	defineNode(NodePressDigit, catalog.NodeType{
		Role:   catalog.Listens,
		Line:   catalog.LineInstruction,
		Tool:   string(ToolPressDigit),
		Fields: fields,
		Slots:  actionSlots,
		Look:   catalog.Look{Label: "Press digit", Icon: "keypad", Hue: "orange"},
	})
	defineTool(ToolPressDigit, catalog.ToolType{Fields: fields, OnLine: true, Mute: true})
}
