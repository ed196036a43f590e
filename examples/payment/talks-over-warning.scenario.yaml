flow: payment.yaml
description: The caller cuts in with something else, so the warning is said again.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - result: {verified: true, balance: 250}
turns:
  - dtmf: "1001"
  - dtmf: "0427"
  - dtmf: "4242424242424242"
  - {interrupted: I will now charge, user: "Sorry, what?"}
expect: {node: last_chance, not_called: charge_payment}
