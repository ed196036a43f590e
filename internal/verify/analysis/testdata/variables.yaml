# A global node skips the extraction.
nodes:
  - {id: ask, say: Name?, edges: [{prompt: Gave it, to: note}]}
  - {id: note, type: extract_dynamic_variables, variables: [{name: name}], next: bye}
  - {id: angry, say: Sorry., next: bye, global_node_setting: {condition: Angry}}
  - id: bye
    type: end
    say: Bye, {{name}}. ## unset-variable `on the path ask -> angry (global) -> bye; go first through "note"`
start_node_id: ask
---
# A failure leaves the variables unset; a guard, a default or on_error is enough.
mcps: [{id: m, url: "https://example.com"}]
default_dynamic_variables: {preset: none}
start_node_id: look
nodes:
  - id: look
    type: mcp
    mcp_id: m
    mcp_tool_name: look
    response_variables: {status: a, guarded: b, preset: c, sent: d}
    edges:
      - {when: exists(guarded) && guarded != "no", to: tell}
      - {when: status == "x", to: other} ## unset-variable `look (look fails) -> other; lead the failure elsewhere with on_error`
    else: other
  - {id: tell, type: end, say: "{{guarded}} {{status}}"}
  - {id: other, type: mcp, say: "{{preset}}", mcp_id: m, mcp_tool_name: send, arguments: {a: "{{sent}}"}, response_variables: {id: id}, next: done, on_error: sorry} ## unset-variable `"sent" is sent to the tool`
  - {id: done, type: end, say: "{{id}}"}
  - {id: sorry, type: end, say: Sorry.}
---
# Two branches on one variable agree, so the path that skips the extraction is no path.
start_node_id: first
nodes:
  - {id: first, type: branch, edges: [{when: tier == "gold", to: part}], else: second}
  - {id: part, type: component, component_id: part, next: second}
  - {id: second, type: branch, edges: [{when: tier == "gold", to: gold}], else: bye}
  - {id: gold, type: end, say: "Hello, {{name}}."}
  - {id: bye, type: end, prompt: "Say goodbye to {{name}}."} ## unset-variable `is put in the prompt`
components:
  - name: part
    start_node_id: note
    nodes: [{id: note, type: extract_dynamic_variables, variables: [{name: name}], next: out}, {id: out, type: end}]
---
start_node_id: note
nodes:
  - {id: note, type: extract_dynamic_variables, variables: [{name: order_status}, {name: line1}], next: bye}
  - {id: bye, type: end, say: "{{order_staus}} {{order_staus}} {{line2}} {{company}} {{current_time}}"} ## misspelt-variable `did you mean "order_status"`
---
inputs: {company: The brand, nickname: {optional: true}, tier: {values: [gold, basic]}}
start_node_id: split
nodes:
  - id: split
    type: branch
    edges:
      - {when: tier == "silver", to: bye} ## dead-edge `on no path here`
    else: bye
  - id: bye
    type: end
    say: "{{company}} {{compny}} {{nickname}} {{user_number}}" ## undeclared-input `did you mean "company"` ## unset-variable `without optional`
---
# A system variable has its value before a node stores another.
start_node_id: hello
nodes:
  - {id: hello, say: "It is {{current_time}}.", always: note}
  - {id: note, type: extract_dynamic_variables, variables: [{name: current_time}], next: bye}
  - {id: bye, type: end}
