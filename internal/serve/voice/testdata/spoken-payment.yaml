# A payment that needs no keypad, so that it runs on every protocol.
global_prompt: You take payments for {{company}}. Give no account details before the caller is verified.
default_dynamic_variables:
  company: Acme
  mcp_url: http://127.0.0.1:8765/mcp
mcps:
  - id: billing
    url: "{{mcp_url}}"
    headers: {Authorization: "Bearer {{mcp_token}}"}
rules:
  - {reach: charge, only_after: verify}
  - {reach: charge, only_if: 'verified == "true"'}
  - {node: charge, at_most: 1}
start_node_id: ask
nodes:
  - id: ask
    say: This is {{company}} billing. What are your account number and ZIP code?
    edges:
      - {prompt: The caller gave an account number and a ZIP code, to: capture}

  - id: capture
    type: extract_dynamic_variables
    variables:
      - {name: account_id, type: string, description: The account number}
      - {name: zip, type: string, description: The five-digit ZIP code}
    edges:
      - {when: exists(account_id) && exists(zip), to: verify}
    else: retry

  - id: verify
    type: mcp
    mcp_id: billing
    mcp_tool_name: verify_identity
    arguments: {account_id: "{{account_id}}", zip: "{{zip}}"}
    response_variables: {verified: verified, balance: balance, attempts_left: attempts_left}
    edges:
      - {when: verified == "true" && balance > 0, to: confirm}
      - {when: verified == "true", to: nothing_owed}
      - {when: attempts_left > 0, to: retry}
    else: refuse
    on_error: refuse

  - id: retry
    say: That doesn't match. Please give your account number and ZIP code again.
    always: capture

  - id: confirm
    say: You owe {{balance}} dollars. Press 1 or say yes to pay with the card on file.
    edges:
      - {when: last_user_message == "1", to: charge}
      - {prompt: The caller agrees to pay, to: charge}
      - {prompt: The caller does not want to pay now, to: bye}

  - id: charge
    type: mcp
    say: Taking the payment now.
    mcp_id: billing
    mcp_tool_name: charge_payment
    parameters:
      type: object
      properties: {account_id: {type: string}, amount: {type: number}}
      required: [account_id, amount]
    arguments: {account_id: "{{account_id}}", amount: "{{balance}}"}
    response_variables: {confirmation: confirmation}
    edges:
      - {when: exists(confirmation), to: paid}
    else: unsure
    on_error: unsure

  - {id: paid, type: end, say: "Thank you. Your confirmation is {{confirmation}}."}
  - {id: unsure, type: end, say: I couldn't confirm the payment. Please check your statement before you pay again.}
  - {id: nothing_owed, type: end, say: You owe nothing. Goodbye.}
  - {id: refuse, type: end, say: "I can't verify this account, so I can't take a payment. Goodbye."}
  - {id: bye, type: end, say: Goodbye.}
