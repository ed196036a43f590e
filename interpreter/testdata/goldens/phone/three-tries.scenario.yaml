flow: flow.yaml
description: A short entry, the end key alone and spoken digits each use up a try.
turns:
  - dtmf: "48#"
  - dtmf: "#"
  - user: It is 4 8 1 2, I think.
expect: {node: bye, variables: {tries: 3, pin: null}}
