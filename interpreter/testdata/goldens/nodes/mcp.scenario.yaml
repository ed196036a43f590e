flow: flow.yaml
start_node: mcp
variables: {order_id: A1}
tools:
  get_order: [{args: {order_id: A1}, result: {status: shipped}}]
expect: {node: end}
