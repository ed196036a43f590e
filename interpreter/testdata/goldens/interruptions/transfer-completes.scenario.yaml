flow: flow.yaml
tools:
  transfer_call: [{delay: 1}]
turns:
  - {user: A person please, go: person}
  - {interrupted: Putting, user: Thanks}
expect: {ended: call_transfer}
