flow: booking.yaml
description: The day is full, and the caller names no other.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - result: {count: 0, slots: []}
turns:
  - user: Test Caller, tomorrow please
    go: capture
    extract: {name: Test Caller, day: 2026-01-06}
  - silence: 20s
expect: {node: bye}
