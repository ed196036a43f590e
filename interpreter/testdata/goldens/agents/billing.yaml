agent: {agent_id: agent_4f2a}
post_session_tools:
  - type: custom
    name: log_call
    url: https://crm.example.com/log
    parameters: {type: object, properties: {invoice: {const: "{{invoice}}"}, why: {const: "{{disconnection_reason}}"}}}
  - type: custom
    name: call_back
    url: https://crm.example.com/later
    condition: {type: equation, operator: "&&", equations: [{left: "{{disconnection_reason}}", operator: "==", right: user_hangup}]}
start_node_id: ask
nodes:
  - {id: ask, say: "{{shop}} billing. Invoice {{invoice}} of {{name}}, with {{api_token}}?", always: bye}
  - {id: bye, type: end, say: It is paid.}
