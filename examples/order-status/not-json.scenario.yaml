flow: order-status.yaml
description: The tool answers in plain text, so no response path matches.
variables: {mcp_token: test-token}
tools:
  get_order:
    - text: We are down for maintenance.
turns:
  - {user: It's A1234, go: capture, extract: {order_id: A1234}}
expect: {node: sorry, variables: {status: null}}
