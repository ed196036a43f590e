# yaml-language-server: $schema=../../schema/eval.schema.json
flow: shop.yaml
caller: 'You want to visit the shop. Your first words are: "When is the shop open?"'
max_turns: 1
expect:
  visited: [opening_hours]
  said: [nine to five]
  judge: [The agent says when the shop is open]
