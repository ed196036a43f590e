flow: flow.yaml
start_node: branch
variables: {total: 120}
expect: {node: end}
