flow: flow.yaml
turns:
  - {user: When do you open, go: hours}
  - {user: Thanks, go: (back)}
expect: {node: greet}
