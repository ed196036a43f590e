flow: flow.yaml
start_node: code
variables: {total: 21}
tools:
  code: [{result: {twice: 42}}]
expect: {variables: {twice: 42}}
