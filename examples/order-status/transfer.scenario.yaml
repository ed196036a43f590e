flow: order-status.yaml
description: The caller asks for a person.
variables: {mcp_token: test-token}
turns:
  - {user: Let me talk to someone, go: person}
expect: {ended: call_transfer}
