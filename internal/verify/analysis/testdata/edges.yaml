start_node_id: split
nodes:
  - id: split
    type: branch
    edges:
      - {when: total > 100, to: bye}
      - {when: total > 500, to: bye} ## shadowed-edge `on line 6 (total > 100)`
      - {when: total <= 100, to: bye}
      - {when: total > 50, to: bye} ## shadowed-edge `between them`
      - {when: a == "x" && a == "y", to: bye} ## dead-edge `no values`
      - {when: a contains "x", to: bye}
      - {when: a contains "x" && b, to: bye} ## shadowed-edge
    else: bye
    on_error: bye ## ignored `has no tool`
  - {id: bye, type: end}
---
start_node_id: ask
nodes:
  - id: ask
    say: Hello.
    always: note
    edges:
      - {prompt: Wants to go, to: bye} ## shadowed-edge `the always edge`
  - id: note
    type: extract_dynamic_variables
    variables: [{name: size, type: enum, choices: [small, large]}]
    edges:
      - {when: size == "Large", to: bye} ## dead-edge `on no path here`
      - {when: exists(size), to: bye}
      - {when: "!exists(size)", to: bye}
    else: bye
  - id: bye
    type: end
    global_node_setting: {condition: Says goodbye} ## dead-edge `the jump to global node`
---
start_node_id: note
nodes:
  - id: note
    type: extract_dynamic_variables
    variables: [{name: name}]
    edges: [{equation: '{{name}} != ""', to: early}]
    else: bye
  - id: early
    type: branch
    edges: [{equation: '{{city}} != ""', to: call}] ## unset-variable `"city" is tested`
    else: late ## shadowed-edge `also holds when city is not set`
  - {id: late, type: extract_dynamic_variables, variables: [{name: city}], next: bye}
  - {id: call, type: transfer_call, transfer_destination: "555-0123", on_error: bye} ## tool-never-runs `E.164`
  - {id: bye, type: end, say: Sorry.}
