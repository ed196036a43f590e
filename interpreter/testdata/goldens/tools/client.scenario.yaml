flow: flow.yaml
tools:
  client: [{text: shown}]
turns:
  - {user: Show the menu, call: client}
