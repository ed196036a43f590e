flow: flow.yaml
tools:
  press_digit: [{args: {digits: "1"}}]
turns:
  - {user: Press one to go on, call: press_digit}
