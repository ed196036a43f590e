flow: flow.yaml
start_node: subagent
variables: {name: Ada}
tools:
  get_quote: [{args: {zip: 05467}, result: {price: 19.90}}]
turns:
  - {user: My zip is 05467, call: get_quote, reply: That is 19.90.}
  - {user: Fine, go: end}
expect: {variables: {price: 19.90}}
