flow: flow.yaml
tools:
  book: [{result: {code: K7}, delay: 1}]
turns:
  - {user: Monday, go: note, extract: {day: Monday}}
  - {user: "Yes", go: book}
  - {speaking: true}
  - {user: Thank you}
expect: {node: booked}
