default_dynamic_variables: {crm_token: hidden-default, pin: hidden-by-use}
mcps:
  - id: shop
    url: https://me:hidden-password@mcp.example.com/mcp?api_key=hidden-query&region=eu
    headers:
      Authorization: Bearer hidden-header # rotate in May
      X-Auth: "{{pin}}"
nodes:
  - id: ask
    prompt: Never say hidden-header.
    edges:
      - {when: crm_token == "hidden-constant", to: bye}
  - {id: bye, type: end}
