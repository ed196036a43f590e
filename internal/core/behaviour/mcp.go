package behaviour

import (
	"cmp"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

func init() {
	nodeBehaviours[nodes.NodeMCP] = nodeBehaviour{load: loadMCPNode, summary: serverAndTool}
	toolBehaviours[nodes.ToolMCP] = toolBehaviour{load: loadMCP, address: addressMCP, failure: "MCP call failed: "}
}

func loadMCPNode(l *loader.Loader, node *graph.Node) {
	loadNamedAction(l, node, l.Text(node.Source, "mcp_tool_name"))
}

func serverAndTool(node *graph.Node) string {
	if tool := node.Action; tool.Server != nil {
		return tool.Server.Name + " › " + tool.Remote
	}
	return node.Action.Name
}

func loadMCP(l *loader.Loader, tool *graph.Tool) {
	tool.Remote = cmp.Or(l.Text(tool.Source, "mcp_tool_name"), tool.Name)
	findServer(l, tool)
	if tool.Server == nil {
		return
	}
	timeout := tool.Type.Fields.Get("timeout_ms")
	timeout.Default = int(tool.Server.Timeout.Milliseconds())
	tool.Timeout = l.Milliseconds(tool.Source, timeout)
}

// findServer gives a tool its server, or the reason why it has none.
func findServer(l *loader.Loader, tool *graph.Tool) {
	source, in := tool.Source, l.Scope
	switch id := l.Text(source, "mcp_id"); {
	case id != "":
		tool.Server = l.FindServer(source.Get("mcp_id"))
		if tool.Server == nil {
			tool.Missing = "MCP server " + id + " is not configured"
		}
	case source.Get("url") != nil:
		tool.Server = l.Server(source, "an MCP tool")
	case len(in.Servers) == 1:
		tool.Server = in.Servers[0]
	case len(in.Servers) == 0 && in.Outer != nil && len(in.Outer.Servers) == 1:
		tool.Server = in.Outer.Servers[0]
	default:
		if tool.Key != l.Node { // a node has been told already
			l.Warnf(source.Pos, "unknown-server", "an MCP tool needs mcp_id or url; calling it gives an Error: result")
		}
		tool.Missing = "MCP tool " + tool.Name + " has no server"
	}
}

func addressMCP(a Action, call *nodes.ToolCall) (err error) {
	call.Remote = a.Tool.Remote
	call.Endpoint, err = EndpointOf(a.Tool.Server, a.Vars)
	return err
}
