flow: booking.yaml
description: The calendar answers, but confirms nothing.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - result: {count: 2, slots: [{time: "09:00"}, {time: "11:30"}]}
  book_appointment:
    - result: {}
turns:
  - user: Test Caller, tomorrow please
    go: capture
    extract: {name: Test Caller, day: 2026-01-06}
  - {user: Nine please, go: choose, extract: {time: "09:00"}}
expect: {node: unsure}
