# A menu with a transfer and a hang-up. Its keypad edges work with no model.
start_node_id: menu
nodes:
  - id: menu
    say: This is the front desk. Press 1 or ask for a person, or press 2 to leave.
    edges:
      - {when: last_user_message == "1", to: transfer}
      - {when: last_user_message == "2", to: bye}
      - {prompt: The caller asks for a person, to: transfer}

  - id: transfer
    type: transfer_call
    say: One moment. I am putting you through to a colleague, who will be glad to help you.
    transfer_destination: "+14155550123"
    on_error: nobody

  - id: nobody
    say: Nobody is free. Press 1 to try again, or 2 to leave.
    edges:
      - {when: last_user_message == "1", to: transfer}
      - {when: last_user_message == "2", to: bye}

  - {id: bye, type: end, say: Thank you for calling. Goodbye.}
