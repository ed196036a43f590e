flow: flow.yaml
start_node: mcp
variables: {order_id: A1}
tools:
  get_order: [{fail: connection refused}]
expect: {node: sorry}
