flow: flow.yaml
start_node: cancel_transfer
tools:
  cancel_transfer: [{}]
expect: {ended: transfer_cancelled}
