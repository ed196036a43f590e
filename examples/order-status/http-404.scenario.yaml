flow: order-status.yaml
description: The server's own 404 is not taken for an unknown order.
variables: {mcp_token: test-token}
tools:
  get_order:
    - fail: "HTTP 404 Not Found: 404 page not found (check the URL: it must be a Streamable HTTP endpoint, often /mcp, and not /sse)"
turns:
  - {user: It's A1234, go: capture, extract: {order_id: A1234}}
expect: {node: sorry, said: can't reach our order system, not_visited: ask_again}
