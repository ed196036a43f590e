flow: booking.yaml
description: The name comes late, the day is full, and the caller gives up.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - result: {count: 0, slots: []}
turns:
  - {user: Saturday, go: capture, extract: {day: 2026-01-10}, reply: "And your name?"}
  - {user: Test Caller, extract: {name: Test Caller}}
  - {user: Then I'll leave it, go: bye}
expect: {node: bye}
