flow: flow.yaml
description: With no edge, the agent's voicemail_option ends the call.
start_node: hold
turns: [{voicemail: true, reply: Please call back.}]
expect: {ended: voicemail_reached}
