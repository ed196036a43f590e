package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// NodeFunction calls one of the flow's tools.
//
//	tools:
//	  - {name: get_balance, url: "https://bank.example.com/balance", response_variables: {balance: balance}}
//	start_node_id: fetch
//	nodes:
//	  - {id: fetch, type: function, tool_id: get_balance, say: One moment., next: tell}
//	  - {id: tell, say: "You have {{balance}} dollars."}
const NodeFunction NodeKind = "function"

func init() {
	const move = "move it to the function"
	defineNode(NodeFunction, catalog.NodeType{
		Role: catalog.Acts,
		Line: catalog.LineAnnouncement,
		Fields: catalog.Fields{
			{
				Key: "tool_id", Kind: catalog.ToolRef, Label: "Function", Help: "The tool_id or name of one of the flow's tools.",
				Required: "a function node needs tool_id: define the function under the flow's tools, and give its tool_id here",
			},
			{Key: "tool_type", Kind: catalog.Any, Default: "local", RetellNeeds: []byte(`"local"`), Help: keptForRetell},
			arguments, nodeParameters, responseVariables.Ours(move), statusVariable.Ours(move), waitForResult,
		},
		Slots: actionSlots,
		Look:  catalog.Look{Label: "Function", Icon: "webhook", Hue: "pink", NamesTool: true},
	})
}
