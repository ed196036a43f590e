# Needs no model, so that real calls can be held on it.
default_dynamic_variables: {shop_url: "http://shop.invalid"}
start_node_id: ask
nodes:
  - id: ask
    say: Refund or status?
    edges:
      - {when: last_user_message contains "refund", to: refund}
      - {when: last_user_message contains "status", to: lookup}
    else: again
  - {id: again, say: Sorry?, next: ask}
  - id: lookup
    type: function
    tool_id: find
    next: bye
    on_error: sorry
  - {id: refund, type: end, say: Refunded.}
  - {id: sorry, type: end, say: That failed.}
  - {id: bye, type: end, say: It has shipped.}
tools:
  - {tool_id: find, type: custom, name: find_order, url: "{{shop_url}}/order"}
