package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// NodeCode runs JavaScript in a sandbox. What it returns is the result.
//
//	start_node_id: add_tax
//	nodes:
//	  - id: add_tax
//	    type: code
//	    code: "return {total: Number(dv.price) * 1.2}"
//	    response_variables: {total: total}
//	    next: tell
//	  - {id: tell, say: "That comes to {{total}}."}
const NodeCode NodeKind = "code"

// ToolCode runs JavaScript when the model decides to. It takes no arguments.
const ToolCode ToolKind = "code"

func init() {
	code := catalog.Field{
		Key: "code", Kind: catalog.Code, Label: "Code", Required: "a code node or tool needs code",
		Help: "The body of a JavaScript function. It reads variables from dv.",
	}
	timeout := catalog.Field{Key: "timeout_ms", Kind: catalog.Number, Default: 30_000, Min: 1000, Max: 60_000, Help: "The time limit of one run."}
	defineNode(NodeCode, catalog.NodeType{
		Role:   catalog.Acts,
		Line:   catalog.LineAnnouncement,
		Tool:   string(ToolCode),
		Fields: catalog.Fields{code, responseVariables, statusVariable, waitForResult, timeout},
		Slots:  actionSlots,
		Look:   catalog.Look{Label: "Code", Icon: "code", Hue: "pink"},
	})
	defineTool(ToolCode, catalog.ToolType{Fields: catalog.Fields{code, timeout}})
}
