flow: flow.yaml
tools:
  cancel_transfer: [{}]
turns:
  - {user: Not now, call: cancel_transfer}
expect: {ended: transfer_cancelled}
