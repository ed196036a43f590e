flow: flow.yaml
description: One reminder, and then on_silence.
turns: [{silence: 20s}]
expect: {node: gone, ended: agent_hangup}
