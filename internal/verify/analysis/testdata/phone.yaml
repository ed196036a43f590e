# A counter is followed exactly.
start_node_id: ask
rules:
  - {node: ask, at_most: 3}
  - {node: ask, at_most: 2} ## rule-broken `ask -> ask -> ask`
  - {reach: locked, only_if: tries <= 3}
  - {reach: open, only_if: exists(pin)}
nodes:
  - id: ask
    say: Your PIN?
    compute: {tries: "(tries ?? 0) + 1"}
    collect: {into: pin, digits: 4, secret: true}
    edges:
      - {when: len(pin) == 4, to: open}
      - {when: tries < 3, to: ask}
      - {when: tries > 3, to: open} ## dead-edge
    else: locked
    on_silence: locked
  - {id: open, type: end}
  - {id: locked, type: end}
---
# One that counts down, through a copy, and one that goes on past every value that is followed.
start_node_id: begin
rules:
  - {node: first, at_most: 40}
  - {node: first, at_most: 39} ## rule-broken
  - {node: hint, at_most: 2}
nodes:
  - {id: begin, type: branch, set: {left: 40}, else: first}
  - {id: first, say: One?, compute: {left: left - 1}, set: {shown: "{{left}}"}, edges: [{when: shown > 0, to: first}], else: second}
  - {id: second, say: Two?, compute: {misses: "(misses ?? 0) + 1"}, edges: [{when: misses <= 2, to: hint}, {prompt: done, to: bye}], else: second}
  - {id: hint, say: A hint., next: second}
  - {id: bye, type: end}
---
# A second way in that forgets to count.
start_node_id: ask
rules:
  - {node: ask, at_most: 3} ## rule-broken `(on_silence)`
nodes:
  - {id: ask, say: PIN?, compute: {tries: "(tries ?? 0) + 1"}, edges: [{when: tries < 3, to: ask}], else: bye, on_silence: ask}
  - {id: bye, type: end}
---
start_node_id: ask
nodes:
  - id: ask
    say: PIN?
    compute: {tries: tries + 1} ## unset-variable `write (tries ?? 0) for a counter`
    always: bye
  - {id: bye, type: end}
---
# What cannot be followed is undecided, and never said to hold.
start_node_id: sum
rules:
  - {reach: odd, only_after: bye} ## rule-undecided `depends on what "sum" gives square`
nodes:
  - {id: sum, type: branch, compute: {square: side * side}, edges: [{when: square < 0, to: odd}], else: bye} ## unset-variable `has what it needs`
  - {id: odd, type: end}
  - {id: bye, type: end}
---
start_node_id: warn
rules:
  - {reach: charge, only_after: warn}
  - {reach: message, only_after: charge} ## rule-broken `message (on_voicemail)`
nodes:
  - {id: warn, say: Say stop., wait_until_heard: true, edges: [{prompt: stop, to: bye}], next: charge, on_voicemail: message}
  - {id: charge, say: Done., next: bye, on_silence: message} ## shadowed-edge `the next edge`
  - {id: message, type: end}
  - {id: bye, type: end}
---
language: es-419
start_node_id: a
nodes:
  - {id: a, say: "{{total | mony}}", next: b} ## unknown-filter `did you mean "money"`
  - {id: b, say: "{{total | money}}", next: c} ## bad-filter `names no country`
  - {id: c, say: "{{total | money: EURO}}", next: d} ## bad-filter `not the code of a currency`
  - {id: d, say: "{{day | date: '%A'}}", next: e} ## bad-filter `takes no argument`
  - {id: e, type: end, say: "{{total | money: MXN}} {{days | date | list: or}} {{who | default: you}}"}
---
secrets: [ssn, birth_dat] ## misspelt-variable `did you mean "birth_date"`
not_secret: [token_number]
start_node_id: a
nodes:
  - {id: a, say: "Your token is {{queue_token}}, or {{token_number}}.", next: b} ## masked-secret `not_secret: [queue_token]`
  - {id: b, say: "Born {{birth_date}}, with {{ssn | digits}}.", set: {copy: "{{ssn}}"}, next: c} ## masked-secret `take it out`
  - {id: c, type: end, prompt: "Say {{copy}}."} ## masked-secret `is put in the prompt as ***`
---
start_node_id: a
nodes:
  - {id: a, say: "Hello {{first_name}}.", next: b}
  - {id: b, type: end, say: "Bye {{first name}}."} ## misspelt-variable `differ only by a space or an underscore`
---
start_node_id: a
nodes:
  - {id: a, say: "Hello {{first_name}}.", next: b}
  - {id: b, type: end, say: "Bye {{first name | default: then}}."} ## misspelt-variable `differ only by a space or an underscore`
---
# A host needs seconds to tell a machine.
start_node_id: hello
nodes:
  - {id: hello, say: Hello., on_voicemail: bye, next: ask} ## dead-edge `put it where the call waits too`
  - {id: ask, say: Is now a good time?, always: bye}
  - {id: bye, type: end}
---
# A path reads its variable.
inputs: [customer]
start_node_id: a
nodes:
  - {id: a, say: "Hello {{customer.name}}, at {{slots[0].time}}.", next: b} ## unset-variable `"slots" is spoken`
  - {id: b, type: end, set: {slots: [{time: "9:00"}]}, say: "At {{slots[0].time}}."}
