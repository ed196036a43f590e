flow: flow.yaml
tools:
  host: [{text: Half full}]
turns:
  - {user: Is it busy, call: host}
