flow: flow.yaml
start_node: agent_swap
tools:
  agent_swap: [{args: {agent_id: billing}}]
expect: {ended: agent_swap}
