flow: booking.yaml
description: The slot is taken, and the caller says no more.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - result: {count: 2, slots: [{time: "09:00"}, {time: "11:30"}]}
  book_appointment:
    - error: slot 2026-01-06T09:00 is already booked
turns:
  - user: Test Caller, tomorrow please
    go: capture
    extract: {name: Test Caller, day: 2026-01-06}
  - {user: Nine please, go: choose, extract: {time: "09:00"}}
  - silence: 20s
expect: {node: bye}
