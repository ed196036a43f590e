flow: payment.yaml
description: The caller cuts in to cancel, and is not charged.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - result: {verified: true, balance: 250}
turns:
  - dtmf: "1001"
  - dtmf: "0427"
  - dtmf: "4242424242424242"
  - {interrupted: I will now charge, user: Stop, go: not_charged}
expect: {node: not_charged, not_called: charge_payment}
