flow: flow.yaml
tools:
  get_order: [{args: {order_id: A1}, result: {status: shipped}}]
turns:
  - {user: Where is order A1, call: mcp}
expect: {variables: {status: shipped}}
