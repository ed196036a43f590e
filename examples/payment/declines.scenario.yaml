flow: payment.yaml
description: A verified caller would rather not pay now.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - result: {verified: true, balance: 250}
turns:
  - dtmf: "1001"
  - dtmf: "0427"
  - {user: Not today, go: not_charged}
expect: {node: not_charged}
