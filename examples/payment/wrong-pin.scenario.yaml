flow: payment.yaml
description: The third wrong PIN ends the call.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - result: {verified: false}
    - result: {verified: false}
    - result: {verified: false}
turns:
  - dtmf: "1001"
  - dtmf: "1111"
  - dtmf: "2222"
  - dtmf: "3333"
expect: {node: refuse, variables: {tries: 3}}
