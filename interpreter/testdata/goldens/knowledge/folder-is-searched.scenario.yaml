flow: flow.yaml
turns:
  - {user: Where can I park my car?, reply: Behind the shop.}
  - {user: When do you open on a Sunday?, reply: At ten.}
