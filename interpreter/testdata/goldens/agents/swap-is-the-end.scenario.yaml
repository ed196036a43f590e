flow: reception.yaml
description: With no mock for them, session tools are left out.
variables: {hello: Hi}
turns:
  - {user: Invoice A17., extract: {invoice: A17}}
expect: {ended: agent_swap}
