flow: booking.yaml
description: The caller gives a day, and never a name.
variables: {mcp_token: test-token}
turns:
  - {user: Tomorrow, go: capture, extract: {day: 2026-01-06}}
  - silence: 20s
expect: {node: bye, not_called: find_slots}
