package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// NodeEnd says its line and hangs up. Inside a component, it returns to the
// component node instead.
//
//	nodes: [{id: bye, type: end, say: Goodbye.}]
const NodeEnd NodeKind = "end"

// ToolEndCall hangs up when the model decides to.
const ToolEndCall ToolKind = "end_call"

func init() {
	defineNode(NodeEnd, catalog.NodeType{
		Aliases: []string{"ending", string(ToolEndCall)},
		Role:    catalog.Ends,
		Line:    catalog.LineAnnouncement,
		Tool:    string(ToolEndCall),
		Look:    catalog.Look{Label: "End", Icon: "phone-off", Hue: "grey"},
	})
	defineTool(ToolEndCall, catalog.ToolType{InSession: true, Announces: true, Ends: EndedByAgent})
}
