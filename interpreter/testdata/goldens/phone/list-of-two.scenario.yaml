flow: flow.yaml
description: Filters say each item, in the agent's language and zone.
start_node: find
variables: {name: Ada, queue_token: "7", ssn: "078051120"}
tools:
  slots: {result: {price: 1200, slots: [{at: "2026-07-06T08:30:00Z", free: true}, {at: "2026-07-06T13:00:00Z", free: true}]}}
expect: {said: "9:30 am or 2 pm"}
