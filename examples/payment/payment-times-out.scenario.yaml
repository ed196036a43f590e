flow: payment.yaml
description: The payment's outcome is unknown, and it is not tried again.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - args: {account_id: "1001", zip: 05467}
      result: {verified: true, balance: 250, attempts_left: 3}
  charge_payment:
    - fail: timed out after 30s
turns:
  - user: Account 1001, ZIP 05467
    go: capture
    extract: {account_id: 1001, zip: 05467}
  - {user: "Yes", go: charge}
expect: {node: unsure}
