flow: flow.yaml
turns:
  - {user: Never mind, go: bye}
  - {interrupted: Thank you}
expect: {ended: agent_hangup}
