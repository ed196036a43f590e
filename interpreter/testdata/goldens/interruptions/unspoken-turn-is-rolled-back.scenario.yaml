flow: flow.yaml
turns:
  - {user: Monday, go: note, extract: {day: Monday}}
  - {interrupted: "", user: "no, Friday", go: note, extract: {day: Friday}}
expect: {node: confirm, variables: {day: Friday}}
