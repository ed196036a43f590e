user_dtmf_options: {termination_key: "#"}
nodes:
  - id: menu
    say: Press 1 for a person, or 2 for the other line.
    edges:
      - {when: last_user_message == "1" || last_user_message == "Agent.", to: transfer}
      - {when: last_user_message == "2", to: dial}
    else: stay
  - {id: transfer, type: transfer_call, say: Transferring you to 24/7 support., transfer_destination: "+14155550123", on_error: nobody}
  - {id: nobody, say: Nobody is free., always: transfer}
  - {id: stay, say: I am still here., edges: [{when: last_user_message == "Agent.", to: transfer}]}
  - {id: dial, type: press_digit, prompt: Dial the other line.}
