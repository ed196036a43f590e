# One node of each type, named after it. Each scenario starts at its own.
mcps:
  - {id: orders, url: "https://mcp.example.com/mcp"}
tools:
  - type: custom
    tool_id: quote
    name: get_quote
    url: https://api.example.com/quote
    parameters: {type: object, properties: {zip: {type: string}}, required: [zip]}
    response_variables: {price: price}
components:
  - name: verify
    start_node_id: ask
    nodes:
      - {id: ask, say: "What is your code?", always: done}
      - {id: done, type: end}
start_node_id: conversation
nodes:
  - id: conversation
    say: Hello {{name}}. Shall we begin?
    edges: [{prompt: The caller agrees, to: end}]
  - id: subagent
    type: subagent
    prompt: Give {{name}} a quote.
    tool_ids: [quote]
    edges: [{prompt: The caller is content, to: end}]
  - id: branch
    type: branch
    edges:
      - {prompt: The caller is upset, to: sorry}
      - {when: total > 100, to: end}
    else: sorry
  - id: extract_dynamic_variables
    type: extract_dynamic_variables
    say: Let me note that.
    variables: [{name: zip}, {name: size, type: enum, choices: [Small, Large]}]
    edges: [{when: size == "Large", to: end}]
  - id: mcp
    type: mcp
    mcp_id: orders
    mcp_tool_name: get_order
    arguments: {order_id: "{{order_id}}"}
    response_variables: {status: $.status}
    say: One moment.
    edges: [{when: status == "shipped", to: end}]
    on_error: sorry
  - id: function
    type: function
    tool_id: quote
    edges: [{when: price < 20, to: end}]
  - id: code
    type: code
    code: "return {twice: 2 * dv.total}"
    response_variables: {twice: twice}
    next: end
  - id: press_digit
    type: press_digit
    prompt: Reach the pharmacy.
    edges: [{prompt: A person answers, to: end}]
  - id: sms
    type: sms
    say: Your code is {{code}}.
    success_edge: {destination_node_id: end}
    failed_edge: {destination_node_id: sorry}
  - id: transfer_call
    type: transfer_call
    transfer_destination: {type: predefined, number: "+14155550123"}
    say: Putting you through.
    edge: {destination_node_id: sorry}
  - id: agent_swap
    type: agent_swap
    agent_id: billing
    edge: {destination_node_id: sorry}
  - {id: bridge_transfer, type: bridge_transfer, say: Joining you now.}
  - {id: cancel_transfer, type: cancel_transfer, say: Another time then.}
  - id: component
    type: component
    component_id: verify
    edges: [{when: last_user_message == "4711", to: end}]
    else: sorry
  - {id: end, type: end, say: Goodbye.}
  - {id: sorry, say: Sorry about that.}
