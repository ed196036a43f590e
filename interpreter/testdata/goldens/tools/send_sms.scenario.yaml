flow: flow.yaml
tools:
  send_sms: [{}]
turns:
  - {user: Text me the address, call: send_sms}
