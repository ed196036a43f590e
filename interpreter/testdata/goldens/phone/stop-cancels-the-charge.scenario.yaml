flow: flow.yaml
description: A caller who cuts in has the node's edges tried.
tools: {verify: {text: ok}}
turns:
  - dtmf: "4812"
  - {interrupted: I will now charge, user: Stop!}
expect: {node: bye, not_called: charge}
