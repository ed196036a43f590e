# The order line.
x_owner: support team # callflow does not know this field
start_node_id: ask
nodes:
  # Keep it short.
  - id: ask
    say: What is your order number?
    edges:
      - {prompt: The caller gave a number, to: bye}

  - {id: bye, type: end, say: Goodbye.}
