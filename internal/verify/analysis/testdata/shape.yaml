mcps: [{id: m, url: "https://example.com"}]
start_node_id: ask
nodes:
  - {id: ask, say: What?, edges: [{prompt: a, to: a}, {prompt: b, to: b}, {prompt: c, to: c}, {prompt: d, to: d}, {prompt: e, to: e}]}
  - {id: a, type: mcp, mcp_id: m, mcp_tool_name: a, response_variables: {x: x}, edges: [{when: exists(x), to: bye}]} ## silent-failure `ask -> a (a fails)`
  - {id: b, type: mcp, mcp_id: m, mcp_tool_name: b, edges: [{prompt: It was booked, to: bye}]} ## silent-failure
  - {id: c, type: mcp, mcp_id: m, mcp_tool_name: c, edges: [{prompt: It was booked, to: bye}, {prompt: It was not, to: bye}]}
  - {id: d, type: transfer_call, transfer_destination: "+14155550123"} ## silent-failure
  - {id: e, type: branch, edges: [{when: tier == "gold", to: bye}]} ## dead-air `add an else edge`
  - {id: bye, type: end, say: Bye., global_node_setting: {condition: Leaves}}
---
mcps: [{id: m, url: "https://example.com"}]
start_node_id: look
nodes:
  - {id: look, type: mcp, mcp_id: m, mcp_tool_name: look, next: bye, on_error: again} ## silent-cycle `look (look fails) -> again -> look`
  - {id: again, say: One moment., next: look}
  - {id: bye, type: end}
---
# The cycle ends itself, since the tool sets its status either way.
mcps: [{id: m, url: "https://example.com"}]
start_node_id: known
nodes:
  - {id: known, type: branch, edges: [{when: exists(looked), to: bye}], else: look}
  - {id: look, type: mcp, mcp_id: m, mcp_tool_name: look, execution_status_variable: looked, next: known}
  - {id: bye, type: end}
---
start_node_id: ask
nodes:
  - {id: ask, say: What?, edges: [{prompt: a, to: above}, {prompt: b, to: bye}]}
  - {id: above, say: And?, always: ping}
  - {id: ping, say: Ping., always: pong} ## no-end `from here or from "pong"`
  - {id: pong, say: Pong., always: ping}
  - {id: bye, type: end}
---
nodes:
  - {id: chat, prompt: Chat.} ## no-end `no path leads to an end`
