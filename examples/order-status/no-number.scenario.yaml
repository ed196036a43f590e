flow: order-status.yaml
description: The caller has no number to give.
variables: {mcp_token: test-token}
turns:
  - user: Hello?
  - {user: It's the one from last week, go: capture}
  - {user: Never mind, go: bye}
expect: {node: bye}
