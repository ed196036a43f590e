flow: flow.yaml
tools:
  code: [{result: {roll: 4}}]
turns:
  - {user: Roll a die, call: code}
expect: {variables: {roll: 4}}
