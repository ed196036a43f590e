# The flow of the sessions in format-1.jsonl, one a line. Neither file may change.
mcps:
  - {id: shop, url: "https://mcp.example.com/mcp", headers: {Authorization: "Bearer {{token}}"}}
user_dtmf_options: {digit_limit: 4}
start_node_id: ask
nodes:
  - {id: ask, say: "Which order?", always: note}
  - {id: note, type: extract_dynamic_variables, say: Noted., variables: [{name: order}], next: lookup}
  - {id: lookup, type: mcp, mcp_id: shop, mcp_tool_name: get, response_variables: {status: status}, next: desk}
  - id: desk
    prompt: Order {{order}} is {{status}}.
    tools:
      - {type: custom, name: log, url: "https://api.example.com/log", speak_after_execution: false, args_at_root: true}
      - {type: transfer_call, name: transfer, transfer_destination: "+14155550123"}
    edges: [{when: last_user_message == "1234", to: ask}]
  - id: help
    say: "Does that help?"
    global_node_setting: {condition: Wants help, cool_down: 3, go_back_conditions: [{prompt: It does}]}
