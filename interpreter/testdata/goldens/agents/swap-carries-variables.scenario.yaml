flow: reception.yaml
tools:
  find_customer: [{result: {name: Ada, token: tk-998877}}]
  log_call: [{args: {invoice: A17, why: agent_hangup}, result: {ok: true}}]
turns:
  - {user: Invoice A17., extract: {invoice: A17}}
  - {user: Yes.}
expect:
  node: bye
  visited: [swap, "agent_4f2a:ask"]
  called: [find_customer, log_call]
  not_called: [call_back]
