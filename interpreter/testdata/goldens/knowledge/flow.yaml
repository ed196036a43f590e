knowledge_base_ids: [shop]
kb_config: {top_k: 1}
mcps: [{id: wiki, url: "https://wiki.example.com/mcp"}]
start_node_id: help
nodes:
  - {id: help, prompt: Answer the caller., edges: [{prompt: The caller has a technical question, to: expert}]}
  - {id: expert, prompt: Answer in depth., knowledge_base_ids: [wiki/search]}
