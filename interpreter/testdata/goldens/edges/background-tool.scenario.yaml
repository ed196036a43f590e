flow: flow.yaml
tools:
  points: [{result: {points: 120}}]
turns:
  - {user: My points please, go: fetch}
  - {user: Lovely}
expect: {node: tell}
