flow: flow.yaml
start_node: end
expect: {ended: agent_hangup}
