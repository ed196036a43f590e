start_node_id: start-node-1735866339701
tools: [{name: refund, url: "https://pay.example.com/refund", response_variables: {amount: $.amount}}]
nodes:
  - id: start-node-1735866339701
    name: Welcome
    prompt: Say "How can I help?"
    edges:
      - {prompt: The caller wants a refund, to: pay}
      - {prompt: The caller has another question, to: hours}
  - {id: pay, type: function, tool_id: refund, arguments: {}, next: paid, on_error: sorry}
  - {id: paid, type: end, say: "You get {{amount}} back."}
  - {id: hours, type: end, say: We open at nine.}
  - {id: sorry, type: end, say: That did not work.}
