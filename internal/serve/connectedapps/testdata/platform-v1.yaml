version: 1
mcps:
  - id: shop
    name: The shop
    description: Orders and payments
    url: "{{env.SHOP_URL}}"
    headers: {Authorization: "Bearer {{env.SHOP_TOKEN}}"}
    query_params: {region: eu}
    timeout_ms: 20000
    approval: unless_read_only
    tools: {verify_identity: never, find_slots: always, book_appointment: hidden}
  - id: own.shop
    url: "{{env.SHOP_URL}}"
    headers: {Authorization: "Bearer {{env.SHOP_TOKEN}}", X-User: "{{tenant_id}}/{{user_id}}"}
    tenants: [acme]
    approval: hidden
    tools: {get_order: never}
  - id: locked
    url: "{{env.SHOP_URL}}"
connected_apps:
  - {app: slack, tenants: [acme], approval: always}
  - {app: "*"}
