rules:
  - {reach: refund, only_after: verify}
start_node_id: hello
nodes:
  - id: hello
    say: How can I help?
    edges:
      - {when: last_user_message == "refund", to: verify}
      - {when: last_user_message == "manager", to: refund}
  - {id: verify, say: What is your PIN?, edges: [{when: last_user_message == "1234", to: refund}]}
  - {id: refund, type: end, say: Your refund is on its way.}
