flow: flow.yaml
turns:
  - {interrupted: Welcome to, user: Hello}
expect: {node: ask}
