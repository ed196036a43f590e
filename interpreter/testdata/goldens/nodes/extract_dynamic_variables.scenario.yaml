flow: flow.yaml
start_node: extract_dynamic_variables
start: {extract: {zip: 05467, size: large}}
expect: {node: end, variables: {zip: 05467, size: Large}}
