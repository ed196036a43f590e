flow: desk.yaml
turns: [{user: refund}, {user: "1234"}]
expect: {visited: [verify], said: [on its way]}
