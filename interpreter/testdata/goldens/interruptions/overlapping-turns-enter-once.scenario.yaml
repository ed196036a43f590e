flow: flow.yaml
turns:
  - {user: I would like, pending: true}
  - {user: Monday, go: note, extract: {day: Monday}}
expect: {node: confirm}
