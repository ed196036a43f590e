flow: payment.yaml
description: A caller keys in a PIN and a card, and pays. The tools get both, and the golden has neither.
variables: {mcp_token: test-token}
tools:
  verify_identity:
    - args: {account_id: "1001", pin: "0427"}
      result: {verified: true, balance: 250}
  charge_payment:
    - args: {account_id: "1001", amount: 250, card_number: "4242424242424242"}
      result: {confirmation: PAY-5001}
turns:
  - dtmf: "1001"
  - dtmf: "0427"
  - dtmf: "4242424242424242"
  - silence: 3s
expect: {node: paid}
