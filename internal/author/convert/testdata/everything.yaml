# Every type of node and tool, in short forms.
global_prompt: |
  You answer the line of {{company}}. 😀
    Be brief.
model_choice: small
model_error_message: Sorry, once more?
timezone: Europe/Paris
allow_user_dtmf: yes
default_dynamic_variables: {company: Acme, limit: 100, zip: 02134}
inputs: [tier]
mcps:
  - {id: orders, url: "https://mcp.example.com/mcp", headers: {Authorization: "Bearer {{mcp_token}}", X-Version: 2}}
tools:
  - name: refund
    url: https://api.example.com/refund
    parameters: {properties: {amount: {type: number, description: How much}}}
    response_variables: {refunded: ok, ids: "items[*].id"}
components:
  - name: verify
    start_node_id: ask
    nodes:
      - {id: ask, say: Your ZIP code?, always: done}
      - {id: done, type: end}
nodes:
  - id: 1
    say: Hello.
    next: menu
  - id: menu
    prompt: Find out what the caller wants.
    tool_ids: [refund]
    tools:
      - {type: mcp, name: look_up, description: Find an order, mcp_id: orders, mcp_tool_name: get_order}
      - {type: host, name: note}
      - {type: client, name: show}
      - {type: code, name: sum, code: return 2}
      - {type: extract_dynamic_variable, name: save, description: Save the tier, variables: [{name: tier}]}
      - {type: send_sms, name: link, sms_content: {prompt: A link}}
      - {type: press_digit, name: press}
      - {type: transfer_call, name: human, transfer_destination: {prompt: Sales is on +14155550100.}}
      - {type: agent_swap, name: swap, agent_id: other}
      - {type: bridge_transfer, name: bridge}
      - {type: cancel_transfer, name: cancel}
      - {type: check_availability_cal, name: slots, cal_api_key: test-key, event_type_id: 1}
      - {type: book_appointment_cal, name: book, cal_api_key: test-key, event_type_id: 1}
      - {type: integration_app, name: crm, parameters: [{properties: {email: {type: string}}}]}
      - {type: end_call, name: end_call}
    edges:
      - {when: last_user_message == "1", to: keys}
      - {prompt: An order, to: capture, id: to-order}
      - {prompt: A refund, to: check}
      - {prompt: A text message, to: text}
      - {prompt: A person, to: transfer}
  - id: capture
    type: extract_dynamic_variables
    variables: [{name: order_id}, {name: size, type: enum, choices: [1, 2]}]
    next: order
  - id: order
    type: mcp
    say: One moment.
    mcp_id: orders
    mcp_tool_name: get_order
    arguments: {order_id: "{{order_id}}"}
    response_variables: {status: $.status, total: total}
    edges:
      - {when: 'status in ["shipped", "paid"] && total > 100', to: tax}
      - {when: lower(status) == "lost", to: swap}
      - {equation: '{{total}} > {{limit}} || status not_exist', to: text}
    else: menu
    on_error: text
  - {id: tax, type: code, code: "return dv.total * 0.2", response_variables: {tax: $}, wait_for_result: no, next: route}
  - id: route
    type: branch
    edges:
      - {when: total == 120 || !exists(tier), to: bye}
      - {prompt: The caller is done, to: bye}
  - {id: check, type: component, component_id: verify, next: pay}
  - {id: pay, type: function, tool_id: refund, prompt: Say that it takes a moment., always: menu}
  - {id: text, type: sms, say: "Your order is {{order_id}}.", next: menu}
  - {id: keys, type: press_digit, prompt: Choose support., else: bridge}
  - {id: transfer, type: transfer_call, transfer_destination: +14155550123, else: cancel}
  - {id: swap, type: agent_swap, agent_id: other, on_error: bye}
  - {id: bridge, type: bridge_transfer}
  - {id: cancel, type: cancel_transfer}
  - id: hours
    say: We are open from nine to five.
    global_node_setting:
      condition: The caller asks about opening hours
      cool_down: 2
      go_back_conditions: [{when: size == 2}, {prompt: The caller is ready}]
  - {id: bye, type: end, say: Goodbye.}
