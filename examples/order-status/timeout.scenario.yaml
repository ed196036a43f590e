flow: order-status.yaml
description: The server does not answer in time.
variables: {mcp_token: test-token}
tools:
  get_order:
    - fail: timed out after 10s
turns:
  - {user: It's A1234, go: capture, extract: {order_id: A1234}}
expect: {node: sorry}
