# With the scenario and golden beside it, this is what users stored in format 1. Do not change them.
mcps: [{id: shop, url: "https://mcp.example.com/mcp", headers: {Authorization: "Bearer {{pin}}"}}]
nodes:
  - id: ask
    name: Ask the caller
    prompt: Ask {{name}} for the order.
    tools: [{type: mcp, name: stock, mcp_id: shop, parameters: {properties: {item: {type: string}}}}]
    edges: [{id: e1, prompt: An order number was given, to: capture}]
  - {id: capture, type: extract_dynamic_variables, variables: [{name: order id}], next: lookup}
  - id: lookup
    type: mcp
    mcp_id: shop
    mcp_tool_name: get_order
    arguments: {id: "{{order id}}", pin: "{{pin}}"}
    response_variables: {status: status}
    edges: [{when: status == "shipped", to: tell}]
    on_error: bye
  - {id: tell, say: "It has {{status}}. Anything else?", always: lookup}
  - {id: bye, type: end, say: Goodbye.}
