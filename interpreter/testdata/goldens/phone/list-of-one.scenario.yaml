flow: flow.yaml
description: A path that ends in [] gives a list of one, and only its items can be chosen.
start_node: find
variables: {queue_token: "0427", ssn: "078051120"}
tools:
  slots: {result: {price: 40.5, slots: [{at: "2026-07-06T08:30:00Z", free: true}, {at: "2026-07-06T13:00:00Z", free: false}]}}
turns:
  - {user: At two., extract: {time: "2026-07-06T13:00:00Z"}}
  - {user: The first., extract: {time: "2026-07-06T08:30:00Z"}}
expect: {node: bye}
