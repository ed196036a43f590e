flow: flow.yaml
start_node: sms
variables: {code: K7}
tools:
  send_sms: [{args: {text: Your code is K7.}}]
expect: {node: end}
