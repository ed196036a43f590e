flow: payment.yaml
description: The caller keys in no PIN.
variables: {mcp_token: test-token}
turns:
  - dtmf: "1001"
  - silence: 20s
expect: {node: bye, not_called: verify_identity}
