flow: front-desk.yaml
description: Nobody takes the transfer, and the caller leaves.
tools:
  transfer_call:
    - error: nobody answered
turns:
  - dtmf: "1"
  - dtmf: "2"
expect: {node: bye}
