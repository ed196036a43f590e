flow: booking.yaml
description: The caller hears the opening hours, and says no more.
variables: {mcp_token: test-token}
turns:
  - {user: "When are you open?", go: hours}
  - silence: 20s
expect: {node: bye}
