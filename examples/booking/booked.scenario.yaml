flow: booking.yaml
description: The caller takes the first slot.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - args: {date: 2026-01-06}
      result: {slots: [{slot_id: "2026-01-06T09:00", time: "09:00"}]}
  book_appointment:
    - args: {slot_id: "2026-01-06T09:00", name: Test Caller}
      result: {confirmation: APT-1001}
turns:
  - user: Test Caller, tomorrow please
    go: capture
    extract: {name: Test Caller, day: 2026-01-06}
  - {user: Yes please, go: book}
expect: {node: booked, variables: {confirmation: APT-1001}}
