flow: booking.yaml
description: An answer in plain text is not taken for a full day.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - text: We are down for maintenance.
turns:
  - user: Test Caller, tomorrow please
    go: capture
    extract: {name: Test Caller, day: 2026-01-06}
expect: {node: sorry}
