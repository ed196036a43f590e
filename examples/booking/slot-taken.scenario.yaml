flow: booking.yaml
description: Someone else takes the slot first.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - args: {date: 2026-01-06}
      result: {count: 2, slots: [{time: "09:00"}, {time: "11:30"}]}
    - result: {count: 1, slots: [{time: "11:30"}]}
  book_appointment:
    - error: slot 2026-01-06T09:00 is already booked
    - args: {slot_id: "2026-01-06T11:30", name: Test Caller}
      result: {confirmation: APT-1002}
turns:
  - user: Test Caller, tomorrow please
    go: capture
    extract: {name: Test Caller, day: 2026-01-06}
  - {user: Nine please, go: choose, extract: {time: "09:00"}}
  - {user: Go on, go: search}
  - {user: That works too, go: choose, extract: {time: "11:30"}}
expect: {node: booked}
