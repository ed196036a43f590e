language: en-GB
timezone: Europe/London
secrets: [ssn]
not_secret: [queue_token]
voicemail_option: {action: {type: prompt, text: Ask for a call back.}}
mcps: [{id: m, url: "https://mcp.example.com/mcp"}]
start_node_id: pin
nodes:
  - id: pin
    say: Key in your PIN.
    compute: {tries: "(tries ?? 0) + 1"}
    collect: {into: pin, digits: 4, secret: true}
    edges:
      - {when: len(pin) == 4, to: verify}
      - {when: tries < 3, to: pin}
    else: bye
    on_silence: gone
    on_voicemail: message
  - id: verify
    type: mcp
    mcp_id: m
    mcp_tool_name: verify
    set: {spaced: "{{pin | digits}}"}
    arguments: {pin: "{{pin}}"}
    next: warn
  - id: warn
    say: I will now charge your card. Say stop to cancel.
    wait_until_heard: true
    edges: [{when: lower(last_user_message) contains "stop", to: bye}]
    next: charge
  - {id: charge, type: mcp, mcp_id: m, mcp_tool_name: charge, arguments: {}, next: bye}

  - id: find
    type: mcp
    mcp_id: m
    mcp_tool_name: slots
    arguments: {}
    response_variables: {slots: slots, times: "slots[?(@.free == true)].at[]", price: price}
    edges: [{when: len(times) > 0, to: offer}]
    else: bye
  - id: offer
    say: >-
      Hello {{name | default: "there"}}, token {{queue_token | digits}} and number {{ssn | digits}}.
      On {{slots[0].at | date}} I have {{times | time | list: "or"}}, for {{price | money}}.
    always: choose
  - id: choose
    type: extract_dynamic_variables
    variables: [{name: time, type: enum, choices: "{{times}}"}]
    edges: [{when: time in times, to: bye}]
    else: offer

  - id: note
    type: branch
    set: {tier: gold, note: "{{tier}} for {{name}}", days: [Monday, "{{tier}}"], lost: "{{nothing}}", old: null}
    compute: {big: 2000000 * 1000000000, third: 1 / 3, many: len(days) > 1, tier: upper(tier)}
    else: bye

  - {id: hold, say: Are you there?, reminder_max_count: 0, on_silence: hold}
  - {id: gone, type: end, say: I can't hear you. Goodbye.}
  - {id: message, type: end, say: Please call us back.}
  - {id: bye, type: end, say: Goodbye.}
