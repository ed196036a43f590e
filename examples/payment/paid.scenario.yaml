flow: payment.yaml
description: A verified caller pays by keypad. The ZIP code keeps its zero.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - args: {account_id: "1001", zip: 05467}
      result: {verified: true, balance: 250, attempts_left: 3}
  charge_payment:
    - args: {account_id: "1001", amount: 250}
      result: {confirmation: PAY-5001}
turns:
  - user: Account 1001, ZIP 05467
    go: capture
    extract: {account_id: 1001, zip: 05467}
  - dtmf: "1"
expect: {node: paid, variables: {zip: 05467}}
