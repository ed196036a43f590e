flow: booking.yaml
description: The booking's outcome is unknown, and it is not tried again.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - args: {date: 2026-01-06}
      result: {count: 2, slots: [{time: "09:00"}, {time: "11:30"}]}
  book_appointment:
    - fail: timed out after 30s
turns:
  - user: Test Caller, tomorrow please
    go: capture
    extract: {name: Test Caller, day: 2026-01-06}
  - {user: Nine please, go: choose, extract: {time: "09:00"}}
expect: {node: unsure}
