# The same flow as booking.py. `capture` and `book` say nothing: there, they are the edges' handlers.
global_prompt: You book appointments for Maple Dental. Be brief.
default_dynamic_variables: {name: the caller, day: that day}
tools:
  - name: book
    url: "{{book_url}}"
    args_at_root: true
    parameters:
      properties:
        name: {type: string, description: The caller's full name}
        day: {type: string, description: The day wanted}
        time: {type: string, description: "The time agreed, as HH:MM"}
      required: [name, day, time]
start_node_id: greet
nodes:
  - id: greet
    prompt: Greet the caller, and ask for a name and a day.
    edges:
      - {prompt: The caller gave a name and a day, to: capture}
      - {prompt: The caller wants no appointment, to: goodbye}

  - id: capture
    type: extract_dynamic_variables
    variables:
      - {name: name, type: string, description: The caller's full name}
      - {name: day, type: string, description: The day wanted}
    next: offer

  - id: offer
    prompt: Offer ten o'clock on the day wanted, and answer any questions.
    edges:
      - {prompt: The caller accepts the time, to: book}
      - {prompt: The caller wants no appointment, to: goodbye}

  - {id: book, type: function, tool_id: book, next: goodbye}

  - id: goodbye
    type: end
    prompt: "Give {{name}} the confirmation for {{day}}, if there is one, and say goodbye."
