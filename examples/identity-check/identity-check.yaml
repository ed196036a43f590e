rules:
  - {reach: refund, only_after: verify}
start_node_id: hello
nodes:
  - {id: hello, say: How can I help?, edges: [{prompt: Wants a refund, to: verify}]}
  - {id: verify, say: What is your PIN?, edges: [{when: last_user_message == pin, to: refund}]}
  - {id: refund, type: end, say: Your refund is on its way.}
  - id: calm_down
    global_node_setting: {condition: The caller is angry}
    say: I'm sorry. Let me put that right.
    next: refund
