flow: flow.yaml
description: The keys are masked, also where the tool echoes them, and the charge waits for its line.
tools:
  verify: {args: {pin: "4812"}, text: PIN 4812 is right}
  charge: {text: ok}
turns:
  - dtmf: "48127#"
  - silence: 1s
expect: {node: bye, called: charge}
