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
---
# The search lets code return anything, but only what it really returns breaks a rule.
rules:
  - {reach: pay, only_after: verify} ## rule-undecided `only if the code in "grade" returns what the path needs`
  - {reach: sorry, only_after: verify} ## rule-undecided `only if the code in "grade" fails`
  - {reach: verify, only_if: trusted == "yes"} ## rule-broken `broken by grade -> verify`
start_node_id: grade
nodes:
  - id: grade
    type: code
    code: "return {trusted: 'no'}"
    response_variables: {trusted: trusted}
    edges: [{when: exists(tool_error), to: sorry}, {when: trusted == "yes", to: pay}]
    else: verify
  - {id: verify, say: PIN?, edges: [{prompt: Right, to: pay}]}
  - {id: pay, type: end}
  - {id: sorry, type: end}
---
# A longer path that needs nothing of the code breaks the rule all the same.
rules:
  - {reach: pay, only_after: verify} ## rule-broken `broken by menu -> agent -> note -> more -> pay`
start_node_id: menu
nodes:
  - {id: menu, say: Hello., edges: [{prompt: Pays, to: grade}, {prompt: Wants a person, to: agent}]}
  - {id: grade, type: code, code: "return {trusted: 'no'}", response_variables: {trusted: trusted}, edges: [{when: trusted == "yes", to: pay}], else: verify, on_error: verify}
  - {id: verify, say: PIN?, edges: [{prompt: Right, to: pay}]}
  - {id: agent, say: Yes?, always: note}
  - {id: note, say: Noted., always: more}
  - {id: more, say: More?, always: pay}
  - {id: pay, type: end}
---
# Code that does return the value, or does throw, breaks the rule.
rules:
  - {reach: pay, only_after: verify} ## rule-broken `broken by grade -> pay`
  - {reach: sorry, only_after: verify} ## rule-broken `broken by grade -> pay -> charge (`
start_node_id: grade
nodes:
  - {id: grade, type: code, code: "return {trusted: 'yes'}", response_variables: {trusted: trusted}, edges: [{when: trusted == "yes", to: pay}], else: verify, on_error: verify}
  - {id: verify, say: PIN?, edges: [{prompt: Right, to: pay}]}
  - {id: pay, say: Sure?, always: charge}
  - {id: charge, type: code, code: "throw 'no card'", edges: [{when: exists(tool_error), to: sorry}], else: bye}
  - {id: sorry, type: end}
  - {id: bye, type: end}
