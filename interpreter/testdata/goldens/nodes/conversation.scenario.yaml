flow: flow.yaml
start_node: conversation
variables: {name: Ada}
turns:
  - {user: Pardon me}
  - {user: Sure, go: end}
expect: {ended: agent_hangup}
