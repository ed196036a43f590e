mcps:
  - {id: tables, url: "https://mcp.example.com/mcp"}
start_node_id: welcome
nodes:
  - {id: welcome, say: Welcome to the Blue Door., next: ask}
  - id: ask
    say: Which day would you like?
    edges:
      - {prompt: The caller names a day, to: note}
      - {prompt: The caller wants a person, to: person}
      - {prompt: The caller wants nothing, to: bye}
  - {id: note, type: extract_dynamic_variables, variables: [{name: day}], next: confirm}
  - id: confirm
    say: Shall I book {{day}} for you?
    edges: [{prompt: The caller agrees, to: book}]
  - id: book
    type: mcp
    mcp_id: tables
    mcp_tool_name: book
    arguments: {day: "{{day}}"}
    say: One moment please.
    response_variables: {code: code}
    next: booked
  - {id: booked, say: "Your code is {{code}}."}
  - {id: person, type: transfer_call, transfer_destination: "+14155550123", say: Putting you through.}
  - {id: bye, type: end, say: Thank you and goodbye.}
