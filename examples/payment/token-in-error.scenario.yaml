flow: payment.yaml
description: An error quotes the token, which the golden must not show.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - fail: "HTTP 401: Bearer test-token has expired"
turns:
  - user: Account 1001, ZIP 05467
    go: capture
    extract: {account_id: 1001, zip: 05467}
expect: {node: refuse}
