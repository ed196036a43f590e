flow: payment.yaml
description: The second PIN is right, and nothing is owed.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - result: {verified: false}
    - result: {verified: true, balance: 0}
turns:
  - dtmf: "1001"
  - dtmf: "1111"
  - dtmf: "0427"
expect: {node: nothing_owed}
