flow: flow.yaml
description: A node's edge beats the agent's option.
turns: [{voicemail: true}]
expect: {node: message}
