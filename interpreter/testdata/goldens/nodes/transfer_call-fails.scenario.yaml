flow: flow.yaml
start_node: transfer_call
tools:
  transfer_call: [{fail: the line is busy}]
expect: {node: sorry}
