flow: flow.yaml
start_node: sms
variables: {code: K7}
tools:
  send_sms: [{fail: not a mobile number}]
expect: {node: sorry}
