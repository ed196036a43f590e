flow: locate.yaml
chat: true
variables: {name: Ada, app_token: token-4711}
tools:
  get_location:
    - result: {city: Oslo}
turns:
  - user: Yes
expect:
  node: found
