# With the eval beside it, this is what users stored in format 1. Do not change them.
mcps: [{id: shop, url: "https://mcp.example.com/mcp"}]
nodes:
  - {id: hello, say: Hello., next: ask}
  - id: ask
    name: Ask the caller
    prompt: Say "Which order, {{name}}?"
    edges: [{prompt: Says it is order N, to: lookup}]
  - id: lookup
    type: mcp
    mcp_id: shop
    mcp_tool_name: get_order
    arguments: {call: "{{call_id}}"}
    response_variables: {status: status}
    next: tell
    on_error: ask
  - {id: tell, type: end, say: "It is {{status}}, and your PIN is {{pin}}."}
  - {id: cancel, type: mcp, mcp_id: shop, mcp_tool_name: cancel_order, global_node_setting: {condition: Wants to cancel}}
