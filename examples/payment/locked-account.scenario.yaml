flow: payment.yaml
description: The server refuses the check.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - error: account 1001 is locked after 3 failed attempts
turns:
  - dtmf: "1001"
  - dtmf: "0427"
expect: {node: refuse, variables: {verified: null}}
