model_temperature: 0
start_node_id: ask
nodes:
  - id: ask
    say: How can I help?
    edges:
      - {prompt: The caller wants to book a table, to: book_table}
      - {prompt: The caller wants to cancel a booking, to: cancel_booking}
      - {prompt: The caller asks when the restaurant is open, to: opening_hours}
  - id: book_table
    type: extract_dynamic_variables
    variables:
      - {name: name, description: The caller's name}
      - {name: guests, type: integer, description: The number of guests}
    next: booked
  - id: cancel_booking
    type: extract_dynamic_variables
    variables: [{name: reference, description: The booking's reference}]
    next: cancelled
  - {id: booked, say: Booked.}
  - {id: cancelled, say: Cancelled.}
  - {id: opening_hours, say: From noon.}
