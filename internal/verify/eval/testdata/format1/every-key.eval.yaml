$schema: ../../../../../schema/eval.schema.json
version: 1
name: Every key
description: The order system fails once.
flow: flow.yaml
caller: Say "It is order A1", and again "It is order A1".
max_turns: 2
runs: 2
min_pass: 50%
variables: {name: Ada, pin: 8642}
secrets: [pin]
now: 2026-03-01T10:00:00Z
call_id: call_1
metadata: {team: support}
chat: true
start_node: ask
tools:
  get_order:
    - {fail: timed out}
    - {args: {call: call_1}, result: {status: shipped}}
expect:
  node: tell
  ended: agent_hangup
  variables: {status: shipped}
  visited: [Ask the caller, lookup]
  not_visited: hello
  said: ["which order, Ada"]
  never_said: ["8642"]
  called: [get_order]
  not_called: [shop/cancel_order]
  judge: [The agent says "It is shipped"]
