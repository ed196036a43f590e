flow: flow.yaml
tools:
  search_knowledge_base: [{args: {query: opening hours}, text: From nine}]
turns:
  - {user: When do you open, call: search_knowledge_base}
