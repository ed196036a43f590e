flow: flow.yaml
tools:
  agent_swap: [{}]
turns:
  - {user: About my bill, call: agent_swap}
expect: {ended: agent_swap}
