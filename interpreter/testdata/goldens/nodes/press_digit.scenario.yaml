flow: flow.yaml
start_node: press_digit
tools:
  press_digit: [{args: {digits: "2"}}]
turns:
  - {user: For the pharmacy press two, call: press_digit}
  - {user: Pharmacy speaking, go: end}
expect: {node: end}
