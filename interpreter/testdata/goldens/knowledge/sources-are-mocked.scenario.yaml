flow: flow.yaml
tools:
  search_knowledge_base: [{result: Routers are on aisle 4.}, {error: the index is down}]
  wiki/search: [{result: Hold the reset button for ten seconds.}, {result: ""}]
turns:
  - {user: How do I reset my router?, go: expert, reply: Hold the button.}
  - {user: And then?, reply: Wait a minute.}
