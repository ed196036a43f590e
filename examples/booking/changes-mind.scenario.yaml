flow: booking.yaml
description: The caller takes a yes back before the model has answered.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - args: {date: 2026-01-06}
      result: {slots: [{slot_id: "2026-01-06T09:00", time: "09:00"}]}
turns:
  - user: Test Caller, tomorrow please
    go: capture
    extract: {name: Test Caller, day: 2026-01-06}
  - {user: "Yes", pending: true}
  - {user: "no, wait, another day", go: other_day}
expect: {node: other_day}
