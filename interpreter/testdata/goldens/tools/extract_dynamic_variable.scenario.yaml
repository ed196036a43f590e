flow: flow.yaml
turns:
  - {user: We are four, call: extract_dynamic_variable, extract: {guests: 4}}
expect: {variables: {guests: 4}}
