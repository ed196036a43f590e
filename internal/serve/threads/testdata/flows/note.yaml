mcps:
  - {id: notes, url: "{{office_url}}", headers: {Authorization: "Bearer {{pass}}"}}
start_node_id: ask
nodes:
  - id: ask
    say: What shall I note?
    edges:
      - {when: last_user_message == "person", to: person}
      - {when: last_user_message == "later", to: later}
      - {when: last_user_message contains "call", to: open}
    else: save
  - {id: save, type: mcp, mcp_id: notes, mcp_tool_name: write_note, arguments: {text: "{{last_user_message}} {{pass}}"}, next: ask, on_error: sorry}
  - {id: later, type: mcp, mcp_id: notes, mcp_tool_name: slow, arguments: {}, wait_for_result: false, response_variables: {late: $}, next: ask}
  - {id: open, type: mcp, mcp_id: notes, mcp_tool_name: read_note, next: ask}
  - {id: person, type: transfer_call, transfer_destination: "+14155550123", on_error: sorry}
  - {id: sorry, say: "{{tool_error}}", next: ask}
