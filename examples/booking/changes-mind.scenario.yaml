flow: booking.yaml
description: The caller takes a choice back before the model has answered.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - args: {date: 2026-01-06}
      result: {count: 2, slots: [{time: "09:00"}, {time: "11:30"}]}
turns:
  - user: Test Caller, tomorrow please
    go: capture
    extract: {name: Test Caller, day: 2026-01-06}
  - {user: Nine, pending: true}
  - {user: "no, wait, another day", go: other_day}
expect: {node: other_day}
