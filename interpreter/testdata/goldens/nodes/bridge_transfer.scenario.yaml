flow: flow.yaml
start_node: bridge_transfer
tools:
  bridge_transfer: [{}]
expect: {ended: transfer_bridged}
