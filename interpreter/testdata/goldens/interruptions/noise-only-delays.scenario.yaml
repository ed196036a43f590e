flow: flow.yaml
turns:
  - {interrupted: Welcome}
  - {silence: 2s}
expect: {node: ask}
