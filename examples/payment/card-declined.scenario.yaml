flow: payment.yaml
description: The bank refuses the card.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - result: {verified: true, balance: 250}
  charge_payment:
    - error: the card was declined
turns:
  - dtmf: "1001"
  - dtmf: "0427"
  - dtmf: "4000000000000002"
  - silence: 3s
expect: {node: declined}
