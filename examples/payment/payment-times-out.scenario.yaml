flow: payment.yaml
description: The payment's outcome is unknown, and it is not tried again.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - result: {verified: true, balance: 250}
  charge_payment:
    - fail: timed out after 30s
turns:
  - dtmf: "1001"
  - dtmf: "0427"
  - dtmf: "4242424242424242"
  - silence: 3s
expect: {node: unsure}
