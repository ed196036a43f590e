flow: booking.yaml
description: The caller chooses one of three times.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - args: {date: 2026-01-06}
      result: {count: 3, slots: [{time: "09:00"}, {time: "11:30"}, {time: "15:00"}]}
  book_appointment:
    - args: {slot_id: "2026-01-06T15:00", name: Test Caller}
      result: {confirmation: APT-1001}
turns:
  - user: Test Caller, tomorrow please
    go: capture
    extract: {name: Test Caller, day: 2026-01-06}
  - {user: The one in the afternoon, go: choose, extract: {time: "15:00"}}
expect:
  node: booked
  variables: {confirmation: APT-1001}
  said: ["9 AM, 11:30 AM, or 3 PM"]
