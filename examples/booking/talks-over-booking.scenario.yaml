flow: booking.yaml
description: The caller talks over the booking, which is made once.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - args: {date: 2026-01-06}
      result: {count: 2, slots: [{time: "09:00"}, {time: "11:30"}]}
  book_appointment:
    - result: {confirmation: APT-1001}
      delay: 1
turns:
  - user: Test Caller, tomorrow please
    go: capture
    extract: {name: Test Caller, day: 2026-01-06}
  - {user: Nine please, go: choose, extract: {time: "09:00"}}
  - {interrupted: Booking that, user: "Yes, at nine"}
expect: {node: booked}
