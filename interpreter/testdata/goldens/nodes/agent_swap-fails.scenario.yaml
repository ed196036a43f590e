flow: flow.yaml
start_node: agent_swap
tools:
  agent_swap: [{fail: no such agent}]
expect: {node: sorry}
