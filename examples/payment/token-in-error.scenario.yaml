flow: payment.yaml
description: An error quotes the token, which the golden must not show.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - fail: "HTTP 401: Bearer test-token has expired"
turns:
  - dtmf: "1001"
  - dtmf: "0427"
expect: {node: refuse}
