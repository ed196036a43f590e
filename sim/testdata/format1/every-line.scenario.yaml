version: 1
flow: flow.yaml
description: Every key of a scenario, and every line of a golden.
variables: {pin: "4711"}
secrets: [pin]
now: 2026-03-01T12:00:00Z
call_id: call_1
metadata: {source: test}
chat: false
start_node: ask
tools:
  stock: [{args: {item: lamp}, error: no such item}]
  shop/get_order:
    - {args: {id: 05467, pin: "4711"}, result: {status: shipped}, text: "line one\nline two", delay: 1}
    - fail: timed out after 30s
start: {reply: "Hello, which order is it?"}
turns:
  - {interrupted: Hello, user: Lamps?, steps: [{call: stock}, {go: (none)}, {reply: We have none.}]}
  - {set: {name: Kim}, silence: 10s}
  - {after: 1m, user: Hm, fail: HTTP 500}
  - {user: It is 5467, pending: true}
  - {user: It is 05467, replace: true, go: e1, extract: {order id: 05467}}
  - speaking: true
  - dtmf: "1"
  - user: Once more
expect: {node: bye, ended: agent_hangup, variables: {status: null, order id: 05467}}
