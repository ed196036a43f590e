flow: flow.yaml
turns:
  - {user: Never mind, go: bye}
  - {interrupted: "", user: Sorry to bother you, go: bye}
expect: {ended: agent_hangup}
