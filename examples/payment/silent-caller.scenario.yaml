flow: payment.yaml
description: After one reminder and a second silence, the agent says goodbye.
variables: {mcp_token: test-token}
turns:
  - silence: 10s
  - silence: 10s
expect: {node: bye, ended: agent_hangup}
