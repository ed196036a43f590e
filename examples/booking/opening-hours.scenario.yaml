flow: booking.yaml
description: A question in between, and back to the offer.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - args: {date: 2026-01-06}
      result: {count: 2, slots: [{time: "09:00"}, {time: "11:30"}]}
turns:
  - user: Test Caller, tomorrow please
    go: capture
    extract: {name: Test Caller, day: 2026-01-06}
  - {user: "When are you open?", go: hours}
  - {user: "All right, go on", go: (back)}
expect: {node: offer}
