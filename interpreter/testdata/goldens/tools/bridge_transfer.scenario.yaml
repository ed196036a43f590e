flow: flow.yaml
tools:
  bridge_transfer: [{}]
turns:
  - {user: I will take the call, call: bridge_transfer}
expect: {ended: transfer_bridged}
