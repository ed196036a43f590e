flow: flow.yaml
start_node: component
turns:
  - {user: "4711"}
expect: {node: end}
