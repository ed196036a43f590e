flow: flow.yaml
start_node: transfer_call
tools:
  transfer_call: [{args: {number: "+14155550123"}}]
expect: {ended: call_transfer}
