# Tools in the background, code, edges with parameters, and short limits.
start_node_id: hello
end_call_after_silence_ms: 25000
max_call_duration_ms: 120000
tools:
  - name: book
    url: "{{url}}"
    parameters:
      type: object
      properties: {day: {type: string}, seats: {type: integer}}
      required: [day]
    response_variables: {code: $.code}
  - {name: note, url: "{{url}}", response_variables: {noted: $.status}}
nodes:
  - id: hello
    name: Greeting
    prompt: Greet {{guest name}}, and ask what they need.
    tool_ids: [book]
    edges:
      - {prompt: The caller wants a table, to: reserve}
      - {prompt: The caller leaves a note, to: jot}
      - {prompt: The caller wants a sum, to: sum}
  - {id: reserve, type: function, tool_id: book, next: confirm, on_error: hello}
  - {id: confirm, type: function, tool_id: note, arguments: {code: "{{code}}"}, next: more}
  - {id: jot, type: function, tool_id: note, arguments: {}, wait_for_result: false, next: more}
  - id: sum
    type: code
    code: "return {n: Math.floor(Math.random() * 100), at: Date.now()}"
    response_variables: {n: n, at: at}
    wait_for_result: false
    next: more
  - id: more
    prompt: Say {{noted}} and {{n}}, and ask if that is all.
    edges:
      - {prompt: The caller has more, to: hello}
      - {prompt: The caller is done, to: last}
  - {id: last, type: function, tool_id: note, arguments: {}, wait_for_result: false, next: bye}
  - {id: bye, type: end, say: Goodbye.}
