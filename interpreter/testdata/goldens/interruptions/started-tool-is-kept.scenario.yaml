flow: flow.yaml
tools:
  book: [{result: {code: K7}, delay: 1}]
turns:
  - {user: Monday, go: note, extract: {day: Monday}}
  - {user: "Yes", go: book}
  - {interrupted: One, user: By the window}
expect: {node: booked, variables: {code: K7}}
