flow: booking.yaml
description: A time that is not on the list is not booked.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - result: {count: 2, slots: [{time: "09:00"}, {time: "11:30"}]}
turns:
  - user: Test Caller, tomorrow please
    go: capture
    extract: {name: Test Caller, day: 2026-01-06}
  - {user: Ten please, go: choose, extract: {time: "10:00"}}
expect: {node: offer, not_called: book_appointment}
