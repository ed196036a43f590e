flow: payment.yaml
description: A verified caller would rather not pay now.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - args: {account_id: "1001", zip: 05467}
      result: {verified: true, balance: 250, attempts_left: 3}
turns:
  - user: Account 1001, ZIP 05467
    go: capture
    extract: {account_id: 1001, zip: 05467}
  - {user: Not today, go: bye}
expect: {node: bye}
