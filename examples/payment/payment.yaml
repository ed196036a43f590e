# Checks a PIN, and only then takes a card payment. Both are keyed in, and only the tools see them.
global_prompt: You take payments for {{company}}. Give no account details before the caller is verified.
default_dynamic_variables:
  company: Acme
  mcp_url: http://127.0.0.1:8765/mcp
mcps:
  - id: billing
    url: "{{mcp_url}}"
    headers: {Authorization: "Bearer {{mcp_token}}"}
rules:
  - {node: verify, at_most: 3}
  - {reach: charge, only_after: [verify, last_chance]}
  - {reach: charge, only_if: 'verified == "true"'}
  - {node: charge, at_most: 1}
start_node_id: ask_account
nodes:
  - id: ask_account
    say: This is {{company}} billing. Please key in your four-digit account number.
    collect: {into: account_id, digits: 4}
    edges:
      - {when: len(account_id) == 4, to: ask_pin}
    else: ask_account
    on_silence: bye

  - id: ask_pin
    say: Please key in your four-digit PIN.
    collect: {into: pin, digits: 4, secret: true}
    edges:
      - {when: len(pin) == 4, to: verify}
    else: ask_pin
    on_silence: bye

  - id: verify
    type: mcp
    compute: {tries: (tries ?? 0) + 1}
    mcp_id: billing
    mcp_tool_name: verify_identity
    arguments: {account_id: "{{account_id}}", pin: "{{pin}}"}
    response_variables: {verified: verified, balance: balance}
    edges:
      - {when: verified == "true" && balance > 0, to: ask_card}
      - {when: verified == "true", to: nothing_owed}
      - {when: verified == "false" && tries < 3, to: wrong_pin}
    else: refuse
    on_error: refuse

  - {id: wrong_pin, say: That PIN doesn't match., next: ask_pin}

  - id: ask_card
    say: You owe {{balance | money}}. To pay now, key in your sixteen-digit card number.
    collect: {into: card, digits: 16, secret: true}
    edges:
      - {when: len(card) == 16, to: last_chance}
      - {prompt: The caller does not want to pay now, to: not_charged}
    else: ask_card
    on_silence: not_charged

  - id: last_chance
    say: I will now charge {{balance | money}} to your card. Say stop to cancel.
    wait_until_heard: true
    reminder_trigger_ms: 3000 # the caller's time to answer
    edges:
      - {prompt: The caller wants to stop, to: not_charged}
    next: charge

  - id: charge
    type: mcp
    say: Taking the payment now.
    mcp_id: billing
    mcp_tool_name: charge_payment
    parameters:
      type: object
      properties: {account_id: {type: string}, amount: {type: number}, card_number: {type: string}}
    arguments: {account_id: "{{account_id}}", amount: "{{balance}}", card_number: "{{card}}"}
    response_variables: {confirmation: confirmation}
    edges:
      - {when: exists(confirmation), to: paid}
      - {when: 'tool_error == "Error: the card was declined"', to: declined}
    else: unsure # after a time-out the card may have been charged

  - {id: paid, type: end, say: "Thank you. Your confirmation is {{confirmation}}."}
  - {id: declined, type: end, say: Your card was declined. Please call again with another.}
  - {id: unsure, type: end, say: I couldn't confirm the payment. Please check your statement before you pay again.}
  - {id: not_charged, type: end, say: Nothing has been charged. Goodbye.}
  - {id: nothing_owed, type: end, say: You owe nothing. Goodbye.}
  - {id: refuse, type: end, say: "I can't verify this account, so I can't take a payment. Goodbye."}
  - {id: bye, type: end, say: Goodbye.}
