flow: booking.yaml
description: The first day is full, and the caller falls silent at the times of the next.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - result: {count: 0, slots: []}
    - args: {date: 2026-01-07}
      result: {count: 2, slots: [{time: "09:00"}, {time: "11:30"}]}
turns:
  - user: Test Caller, tomorrow please
    go: capture
    extract: {name: Test Caller, day: 2026-01-06}
  - {user: Wednesday then, go: capture, extract: {day: 2026-01-07}}
  - silence: 20s
expect: {node: bye, not_called: book_appointment}
