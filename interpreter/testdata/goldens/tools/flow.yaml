# A single-prompt agent with one tool of each type, named after it.
general_prompt: You run the front desk.
begin_message: Front desk.
knowledge_base_ids: [hours]
mcps:
  - {id: orders, url: "https://mcp.example.com/mcp"}
general_tools:
  - type: mcp
    name: mcp
    mcp_id: orders
    mcp_tool_name: get_order
    parameters: {type: object, properties: {order_id: {type: string}}, required: [order_id]}
    response_variables: {status: $.status}
  - type: custom
    name: custom
    url: https://api.example.com/quote
    parameters: {type: object, properties: {zip: {type: string}, shop: {const: north}}}
    speak_during_execution: true
    execution_message_type: static_text
    execution_message_description: Let me look.
    execution_status_variable: quoted
  - {type: code, name: code, code: "return {roll: 4}", response_variables: {roll: roll}}
  - {type: host, name: host}
  - {type: client, name: client, speak_after_execution: false}
  - {type: extract_dynamic_variable, name: extract_dynamic_variable, variables: [{name: guests, type: number}]}
  - {type: end_call, name: end_call}
  - {type: transfer_call, name: transfer_call, transfer_destination: {type: inferred, prompt: The kitchen is +14155550123.}}
  - {type: agent_swap, name: agent_swap, agent_id: billing}
  - {type: bridge_transfer, name: bridge_transfer}
  - {type: cancel_transfer, name: cancel_transfer}
  - {type: press_digit, name: press_digit}
  - {type: send_sms, name: send_sms, sms_content: {type: predefined, text: We are at 1 Main Street.}}
  - {type: check_availability_cal, name: check_availability_cal, cal_api_key: cal-test-key, event_type_id: 7}
  - {type: book_appointment_cal, name: book_appointment_cal, cal_api_key: cal-test-key, event_type_id: 7}
  - {type: integration_app, name: integration_app}
