start_node_id: hello
tools: [{name: charge, url: "https://pay.example.com/charge"}]
nodes:
  - {id: hello, say: Shall we settle your bill?, always: card, on_silence: gone, on_voicemail: message}
  - id: card
    say: Key in your card number.
    collect: {into: card, digits: 16, secret: true}
    edges: [{when: exists(card), to: warn}]
  - id: warn
    say: I will now charge your card. Say stop to cancel.
    wait_until_heard: true
    edges: [{when: last_user_message == "stop", to: cancelled}]
    next: pay
  - {id: pay, type: function, tool_id: charge, arguments: {number: "{{card}}"}, next: paid}
  - {id: paid, type: end, say: That is paid.}
  - {id: cancelled, type: end, say: Nothing was charged.}
  - {id: gone, type: end, say: I can't hear you. Goodbye.}
  - {id: message, type: end, say: Please call us back.}
