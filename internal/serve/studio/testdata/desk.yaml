# A desk with every kind of reference to a node.
rules:
  - {reach: pay, only_after: [ask, Check the PIN]}
  - {name: Few tries, node: verify, at_most: 1}
ignore:
  - {code: no-end, node: verify}
start_node_id: ask
nodes:
  # Keep it short.
  - id: ask
    say: Do you want to pay?
    edges:
      - {prompt: The caller wants to pay, to: verify} # most do
      - {equation: '{{last_user_message}} == "0"', to: human}
    on_silence: bye

  - id: verify
    name: Check the PIN
    say: Key in your PIN.
    set: {checked: "yes"}
    collect: {into: pin, digits: 4, secret: true}
    edges:
      - {when: exists(pin), to: pay}
    on_silence: {to: bye, id: gave-up}

  - {id: pay, say: That is paid., next: bye}
  - {id: human, type: transfer_call, transfer_destination: "+14155550123", on_error: bye}
  - {id: bye, type: end, say: "Goodbye. Checked: {{checked | default: no}}."}
