flow: payment.yaml
description: The caller keys in no card.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - result: {verified: true, balance: 250}
turns:
  - dtmf: "1001"
  - dtmf: "0427"
  - silence: 20s
expect: {node: not_charged}
