flow: booking.yaml
description: The calendar cannot be reached.
variables: {mcp_token: test-token}
tools:
  find_slots:
    - fail: HTTP 503
turns:
  - user: Test Caller, tomorrow please
    go: capture
    extract: {name: Test Caller, day: 2026-01-06}
expect: {node: sorry}
