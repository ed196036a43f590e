flow: booking.yaml
description: The caller talks over the booking, which is made once.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - args: {date: 2026-01-06}
      result: {slots: [{slot_id: "2026-01-06T09:00", time: "09:00"}]}
  book_appointment:
    - result: {confirmation: APT-1001}
      delay: 1
turns:
  - user: Test Caller, tomorrow please
    go: capture
    extract: {name: Test Caller, day: 2026-01-06}
  - {user: Yes please, go: book}
  - {interrupted: Booking that, user: "Yes, book it"}
expect: {node: booked}
