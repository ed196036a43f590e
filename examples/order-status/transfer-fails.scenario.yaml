flow: order-status.yaml
description: The caller asks for a person, and nobody picks up.
variables: {mcp_token: test-token}
tools:
  transfer_call:
    - fail: no answer
turns:
  - {user: Let me talk to someone, go: person}
expect: {node: nobody}
