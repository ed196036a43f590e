default_dynamic_variables: {shop: Maple}
pre_session_tools:
  - type: custom
    name: find_customer
    url: https://crm.example.com/find
    response_variables: {name: name, api_token: token}
  - type: code
    name: greet
    depends_on: [find_customer]
    code: 'return {hello: "Hello " + (dv.name ?? "there")}'
    response_variables: {hello: hello}
start_node_id: ask
nodes:
  - {id: ask, say: "{{hello}}. What is it about?", always: note}
  - {id: note, type: extract_dynamic_variables, variables: [{name: invoice, description: The invoice.}], next: swap}
  - {id: swap, type: agent_swap, say: One moment., agent_id: agent_4f2a, on_error: ask}
