flow: flow.yaml
turns:
  - {user: That is all, call: end_call}
expect: {ended: agent_hangup}
