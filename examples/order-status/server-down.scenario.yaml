flow: order-status.yaml
description: The server refuses the connection.
variables: {mcp_token: test-token}
tools:
  get_order:
    - fail: connection refused
turns:
  - {user: It's A1234, go: capture, extract: {order_id: A1234}}
expect: {node: sorry}
