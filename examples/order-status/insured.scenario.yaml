flow: order-status.yaml
description: A large order has shipped.
variables: {mcp_token: test-token}
tools:
  get_order:
    - args: {order_id: A1234}
      result: {status: shipped, total: 120}
turns:
  - user: It's A1234
    go: capture
    extract: {order_id: A1234}
expect:
  node: insured
  variables: {status: shipped}
