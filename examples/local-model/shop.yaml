# A flow that a very small model can follow. Its lines are fixed, and since its
# first node has an else edge, the model is made to choose there.
model_temperature: 0
global_prompt: You answer the phone at a shop.
default_dynamic_variables:
  mcp_url: http://127.0.0.1:8765/mcp
mcps:
  - {id: shop, url: "{{mcp_url}}"}
start_node_id: greet
nodes:
  - id: greet
    say: Hello. How can I help?
    edges:
      - {prompt: The caller asks when the shop is open, to: opening_hours}
      - {prompt: The caller asks where their order is, to: track_order}
    else: sorry

  - {id: opening_hours, type: end, say: We are open from nine to five. Goodbye.}

  - id: track_order
    type: extract_dynamic_variables
    variables:
      - {name: first_name, type: string, description: The caller's first name, required: true}
    else: look_up

  # With no arguments given, the model writes them from the tool's schema.
  - id: look_up
    type: mcp
    mcp_id: shop
    mcp_tool_name: get_order
    response_variables: {status: $.status}
    edges:
      - {when: exists(status), to: tell}
    else: sorry

  - {id: tell, type: end, say: "{{first_name}}, your order is {{status}}. Goodbye."}
  - {id: sorry, type: end, say: "Sorry, I can't help with that. Goodbye."}
