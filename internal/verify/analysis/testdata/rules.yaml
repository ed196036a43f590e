mcps: [{id: m, url: "https://example.com"}]
rules:
  - {reach: refund, only_after: verify}
  - {reach: refund, only_after: [ask, thanks]} ## rule-broken `(refund only after thanks) is broken by ask -> verify -> offer -> refund`
  - {reach: offer, only_if: verified == "true"} ## rule-broken `ask -> verify -> offer -> switch (global) -> offer (back)`
  - {reach: refund, only_if: exists(verified) || true}
  - {name: No double refund, node: refund, at_most: 1} ## rule-broken `refund (refund fails) -> offer -> refund`
  - {node: verify, at_most: 1}
start_node_id: ask
nodes:
  - {id: ask, say: PIN?, always: verify}
  - {id: verify, type: mcp, mcp_id: m, mcp_tool_name: verify, response_variables: {verified: ok}, edges: [{when: verified, to: offer}], else: thanks, on_error: thanks}
  - {id: offer, say: Refund?, edges: [{prompt: "Yes", to: refund}]}
  - id: switch ## dead-air `switch (global)`
    type: extract_dynamic_variables
    variables: [{name: verified}]
    global_node_setting: {condition: Another account, go_back_conditions: [{prompt: Done}]}
  - {id: refund, type: mcp, mcp_id: m, mcp_tool_name: refund, next: thanks, on_error: offer}
  - {id: thanks, type: end}
---
# Going back from a global node leads only to where the call came from, however deep they nest.
rules:
  - {reach: refund, only_after: verify}
  - {reach: part/inner, only_after: verify}
  - {node: verify, at_most: 1}
start_node_id: ask
nodes:
  - {id: ask, say: Hello., edges: [{prompt: Ready, to: verify}]}
  - {id: verify, say: PIN?, edges: [{prompt: Right, to: part}]}
  - {id: part, type: component, component_id: part, next: refund}
  - {id: refund, type: end}
  - {id: help, say: Help., global_node_setting: {condition: Help, go_back_conditions: [{prompt: Done}]}}
  - {id: hours, say: Hours., global_node_setting: {condition: Hours, cool_down: 3, go_back_conditions: [{prompt: Done}]}}
components:
  - {name: part, start_node_id: inner, nodes: [{id: inner, say: Sure?, always: out}, {id: out, type: end}]}
---
# The model may store a value and take an edge in one answer, with no condition tried between.
default_dynamic_variables: {amount: 0}
rules:
  - {reach: pay, only_if: '!(amount > 500)'} ## rule-undecided `calls several functions at once`
start_node_id: ask
nodes:
  - id: ask
    prompt: Ask how much.
    tools: [{type: extract_dynamic_variable, name: note, variables: [{name: amount, type: number}]}]
    edges: [{when: amount > 500, to: bye}, {prompt: Confirmed, to: pay}]
  - {id: pay, type: end}
  - {id: bye, type: end}
---
# The caller can speak again while the tool runs.
mcps: [{id: m, url: "https://example.com"}]
rules:
  - {reach: look, only_if: last_user_message == "yes"}
  - {reach: pay, only_if: last_user_message == "yes"} ## rule-undecided `last_user_message changes while the call waits`
start_node_id: ask
nodes:
  - {id: ask, say: Sure?, edges: [{when: last_user_message == "yes", to: look}]}
  - {id: look, type: mcp, mcp_id: m, mcp_tool_name: look, next: pay}
  - {id: pay, type: end}
