flow: order-status.yaml
description: The tool finds no such order, and the second try works.
variables: {mcp_token: test-token}
tools:
  get_order:
    - args: {order_id: B2354}
      error: order B2354 not found
    - args: {order_id: B2345}
      result: {status: processing, total: 45.5}
turns:
  - user: B2354, I think
    go: capture
    extract: {order_id: B2354}
  - user: Sorry, B2345
    go: capture
    extract: {order_id: B2345}
    reply: Order B2345 is still being packed. Does that help?
  - user: Yes, thanks
expect:
  node: bye
  variables: {status: processing, tool_error: null}
