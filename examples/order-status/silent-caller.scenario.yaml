flow: order-status.yaml
description: Nobody speaks.
variables: {mcp_token: test-token}
turns:
  - silence: 10m
expect: {ended: inactivity}
