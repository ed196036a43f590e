package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// NodeMCP calls one tool of an MCP server.
//
//	mcps: [{id: shop, url: "https://mcp.example.com/mcp"}]
//	start_node_id: lookup
//	nodes:
//	  - id: lookup
//	    type: mcp
//	    mcp_id: shop
//	    mcp_tool_name: get_order
//	    arguments: {order_id: "{{order_id}}"}
//	    response_variables: {status: $.status}
//	    next: tell
//	    on_error: sorry
//	  - {id: tell, say: "Your order is {{status}}."}
//	  - {id: sorry, say: I can't look that up right now.}
const NodeMCP NodeKind = "mcp"

// ToolMCP is a tool of an MCP server. It names one of the flow's servers, or has a url
// of its own. With neither, it uses the flow's only server.
const ToolMCP ToolKind = "mcp"

func init() {
	server := catalog.Field{Key: "mcp_id", Kind: catalog.ServerRef, Label: "MCP server", Help: "The id or name of a server under mcps."}
	remote := catalog.Field{Key: "mcp_tool_name", Kind: catalog.RemoteTool, Help: "The tool's name on the server."}
	timeout := catalog.Field{
		Key: "timeout_ms", Kind: catalog.Number, Min: 1000, Max: 600_000,
		Help: "The time limit of one call. The default is the server's, which is 30 s unless it sets one.",
	}
	defineNode(NodeMCP, catalog.NodeType{
		Role: catalog.Acts,
		Line: catalog.LineAnnouncement,
		Tool: string(ToolMCP),
		Fields: catalog.Fields{
			remote.Require("an mcp node needs mcp_tool_name"),
			server.Require("an mcp node needs mcp_id"),
			arguments, nodeParameters, responseVariables, statusVariable, waitForResult,
			timeout.Ours("set it on the server"),
		},
		Slots: actionSlots,
		Look:  catalog.Look{Label: "MCP", Icon: "plug", Hue: "violet", NamesTool: true},
	})

	remote.Help += " The default is its name here."
	defineTool(ToolMCP, catalog.ToolType{Fields: catalog.Fields{
		server,
		remote.Ours("name the tool as the server does"),
		parameters.Ours("it takes them from the server's list"),
		{Key: "input_schema", Kind: catalog.Object, Help: "Retell's form of parameters."},
		address.Ours("list the server under mcps"),
		headers, queryParams, timeout,
	}})
}
