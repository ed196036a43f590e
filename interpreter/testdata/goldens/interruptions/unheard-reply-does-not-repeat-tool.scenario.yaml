flow: flow.yaml
tools:
  book: [{result: {code: K7}}]
turns:
  - {user: Monday, go: note, extract: {day: Monday}}
  - {user: "Yes", go: book}
  - {interrupted: One moment please., user: Hello}
expect: {node: booked}
