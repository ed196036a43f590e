flow: flow.yaml
turns:
  - {dtmf: "9"}
expect: {ended: error_loop}
