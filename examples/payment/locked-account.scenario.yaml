flow: payment.yaml
description: The server refuses the check.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - error: account 1001 is locked after 3 failed attempts
turns:
  - user: Account 1001, ZIP 05467
    go: capture
    extract: {account_id: 1001, zip: 05467}
expect: {node: refuse, variables: {verified: null}}
