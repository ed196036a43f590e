default_dynamic_variables:
  api_token: tk-live-1 ## literal-credential `the default of "api_token"`
  other_token: ""
mcps:
  - id: a
    url: https://example.com/?api_key=tk-live-2 ## literal-credential
    headers:
      Authorization: Bearer tk-live-3 ## literal-credential
      X-Api-Key: "{{api_token}}"
      X-Auth: <your key>
      X-Region: tk-live-3
nodes: [{id: bye, type: end}]
---
ignore:
  - unreachable
  - {code: dead-air, node: a, reason: The host always gives a tier.}
  - dead-aire ## bad-value `did you mean "dead-air"`
start_node_id: a
nodes:
  - {id: a, type: branch, edges: [{when: tier == "1", to: b}]}
  - {id: b, type: branch, edges: [{when: size == "1", to: c}], ignore: dead-air}
  - {id: c, type: branch, edges: [{when: kind == "1", to: bye}]} ## dead-air
  - {id: bye, type: end}
  - {id: spare, type: end}
---
ignore: [unknown-node, rule-broken]
inputs: [[a]] ## wrong-type
rules:
  - {reach: refnd, only_after: ask} ## unknown-node `did you mean "refund"`
  - {reach: refund, only_afer: ask} ## unknown-field ## missing-field
  - {reach: refund, only_if: a = 1} ## bad-condition
  - {node: refund, at_most: often} ## bad-value
  - {node: Pay back, at_most: 0} ## rule-broken `(refund at most 0 times) is broken by ask -> "Pay back"`
start_node_id: ask
nodes:
  - {id: ask, say: Yes?, always: refund}
  - {id: refund, name: Pay back, type: end}
