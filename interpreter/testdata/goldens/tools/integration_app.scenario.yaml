flow: flow.yaml
tools:
  integration_app: [{result: {ticket: 12}}]
turns:
  - {user: Open a ticket, call: integration_app}
