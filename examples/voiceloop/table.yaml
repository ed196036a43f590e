reminder_trigger_ms: 6000
nodes:
  - id: ask
    say: Hello, this is the Corner Bistro. For how many people shall I book a table?
    always: book
  - id: book
    type: mcp
    say: Let me put that in the book for you.
    mcp_id: tables
    mcp_tool_name: book_table
    arguments: {party: "{{last_user_message}}"}
    response_variables: {table: table}
    next: booked
  - id: booked
    say: You have table {{table}}. Say yes if you would like to speak to the host.
    edges:
      - {when: last_user_message == "yes", to: host}
    else: bye
  - {id: host, type: transfer_call, say: I'll put you through., transfer_destination: "+14155550123", on_error: bye}
  - {id: bye, type: end, say: See you soon.}
mcps:
  - {id: tables, url: "https://tables.example.com/mcp"} # a Go function stands in for it
