# Looks an order up, and tells the caller where it is.
global_prompt: You answer the order line of {{company}}. Be brief and friendly.
default_dynamic_variables:
  company: Acme
  mcp_url: http://127.0.0.1:8765/mcp
mcps:
  - id: shop
    url: "{{mcp_url}}"
    headers: {Authorization: "Bearer {{mcp_token}}"}
    timeout_ms: 10000
start_node_id: ask
nodes:
  - id: ask
    say: This is {{company}}. What is your order number?
    edges:
      - {prompt: The caller gave an order number, to: capture}

  - id: capture
    type: extract_dynamic_variables
    variables:
      - {name: order_id, type: string, description: "The order number, such as A1234"}
    edges:
      - {when: exists(order_id), to: lookup}
    else: ask_again

  - id: lookup
    type: mcp
    say: One moment.
    mcp_id: shop
    mcp_tool_name: get_order
    arguments: {order_id: "{{order_id}}"}
    response_variables: {status: $.status, total: $.total}
    edges:
      - {when: status == "shipped" && total > 100, to: insured}
      - {when: exists(status), to: explain}
    else: sorry
    on_error: failed

  # Match the tool's whole message: the server's own HTTP 404 also says "not found".
  - id: failed
    type: branch
    edges:
      - {when: 'tool_error matches "^Error: order .+ not found$"', to: ask_again}
    else: sorry

  - id: ask_again
    say: I can't find that order. Could you say the number again?
    edges:
      - {prompt: The caller gave an order number, to: capture}
      - {prompt: The caller gives up, to: bye}

  - id: explain
    prompt: Tell the caller that order {{order_id}} is {{status}}, and ask if that helps.
    always: bye

  - id: insured
    type: end
    say: Order {{order_id}} has shipped, insured. Goodbye.

  - id: person
    type: transfer_call
    say: I'll put you through.
    transfer_destination: "+14155550123"
    global_node_setting: {condition: The caller asks for a person}
    on_error: nobody

  - {id: nobody, type: end, say: Nobody is free right now. Please call again later.}
  - {id: sorry, type: end, say: I can't reach our order system right now. Please call again later.}
  - {id: bye, type: end, say: Goodbye.}
