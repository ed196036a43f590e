flow: flow.yaml
start_node: function
tools:
  get_quote: [{args: {zip: 05467}, result: {price: 19.90}}]
expect: {node: end}
