flow: flow.yaml
description: Neither other words nor a noise count as having heard the line.
tools: {verify: {text: ok}}
turns:
  - dtmf: "4812"
  - {interrupted: I will, user: Sorry?}
  - interrupted: I will now
  - silence: 500ms
expect: {node: warn, not_called: charge}
