flow: payment.yaml
description: The caller runs out of attempts.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - result: {verified: false, attempts_left: 1}
    - result: {verified: false, attempts_left: 0}
turns:
  - {user: 1001 and 90210, go: capture, extract: {account_id: 1001, zip: 90210}}
  - {user: 1001 and 10001, extract: {zip: 10001}}
expect: {node: refuse}
