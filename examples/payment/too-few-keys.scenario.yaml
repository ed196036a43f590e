flow: payment.yaml
description: Each entry that is too short is asked for again, and costs no try.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - result: {verified: true, balance: 250}
turns:
  - dtmf: "10#"
  - dtmf: "1001"
  - dtmf: "04#"
  - dtmf: "0427"
  - dtmf: "4242#"
  - dtmf: "4242424242424242"
expect: {node: last_chance, variables: {tries: 1}}
