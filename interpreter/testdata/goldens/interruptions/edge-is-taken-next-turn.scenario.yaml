flow: flow.yaml
tools:
  book: [{result: {code: K7}}]
turns:
  - {user: Monday, go: note, extract: {day: Monday}}
  - {user: "Yes", pending: true}
  - {interrupted: "", user: please, go: book}
expect: {node: booked}
