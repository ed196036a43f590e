tools:
  - {type: client, tool_id: locate, name: get_location}
start_node_id: ask
nodes:
  - {id: ask, say: "Hello {{name}}. Shall I find a shop?", always: locate}
  - id: locate
    type: function
    tool_id: locate
    say: One moment.
    arguments: {accuracy: high, session: "{{app_token}}"}
    response_variables: {city: $.city}
    edges:
      - {when: exists(city), to: found}
    on_error: lost
  - {id: found, type: end, say: "There is a shop in {{city}}."}
  - {id: lost, say: "I could not find you.", always: locate}
