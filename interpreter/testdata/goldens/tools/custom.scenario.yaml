flow: flow.yaml
tools:
  custom: [{args: {zip: 05467, shop: north}, text: Nine dollars}]
turns:
  - {user: What does it cost, call: custom}
expect: {variables: {quoted: success}}
