flow: flow.yaml
tools:
  transfer_call: [{args: {number: "+14155550123"}}]
turns:
  - {user: The kitchen please, call: transfer_call}
expect: {ended: call_transfer}
