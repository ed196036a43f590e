# yaml-language-server: $schema=../../schema/eval.schema.json
flow: shop.yaml
caller: 'You are Maria. Say: "My first name is Maria. Where is my order B2345?"'
max_turns: 1
tools:
  get_order: [{result: {status: shipped}}]
expect:
  visited: [track_order]
  called: [get_order]
  said: [your order is shipped]
  judge: [The agent says that the order is shipped]
