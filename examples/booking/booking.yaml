# Offers the free times of a day, and books the one that the caller chooses.
global_prompt: You book appointments for {{clinic}}. Be brief and friendly.
default_dynamic_variables:
  clinic: Maple Dental
  mcp_url: http://127.0.0.1:8765/mcp
mcps:
  - id: calendar
    url: "{{mcp_url}}"
    headers: {Authorization: "Bearer {{mcp_token}}"}
start_node_id: greet
nodes:
  - id: greet
    say: This is {{clinic}}. What is your name, and which day suits you?
    edges:
      - {prompt: The caller named a day, to: capture}
    on_silence: bye

  - id: capture
    type: extract_dynamic_variables
    variables:
      - {name: name, type: string, description: The caller's full name}
      - {name: day, type: string, description: "The day wanted, as YYYY-MM-DD. It is now {{current_time}}."}
    edges:
      - {when: exists(name) && exists(day), to: search}
    else: ask_missing

  - id: ask_missing
    prompt: Ask for whichever of the caller's name and the day you do not have yet.
    always: capture
    on_silence: bye

  - id: search
    type: mcp
    mcp_id: calendar
    mcp_tool_name: find_slots
    arguments: {date: "{{day}}"}
    response_variables: {times: "slots[*].time[]", count: count}
    edges:
      - {when: len(times) > 0, to: offer}
      - {when: count == 0, to: other_day}
    else: sorry
    on_error: sorry

  - id: offer
    say: 'On {{day | date}} I have {{times | time | list: "or"}}. Which shall I book?'
    edges:
      - {prompt: The caller chose a time, to: choose}
      - {prompt: The caller wants another day, to: other_day}
    on_silence: bye

  - id: choose
    type: extract_dynamic_variables
    set: {time: ""} # forgets an earlier choice
    variables:
      - {name: time, type: enum, choices: "{{times}}", description: The time that the caller chose}
    edges:
      - {when: time in times, to: book}
    else: offer

  - id: other_day
    say: That day won't work, then. Which other day suits you?
    edges:
      - {prompt: The caller named a day, to: capture}
      - {prompt: The caller no longer wants an appointment, to: bye}
    on_silence: bye

  - id: book
    type: mcp
    say: Booking that now.
    mcp_id: calendar
    mcp_tool_name: book_appointment
    arguments: {slot_id: "{{day}}T{{time}}", name: "{{name}}"}
    response_variables: {confirmation: confirmation}
    edges:
      - {when: exists(confirmation), to: booked}
    else: unsure
    on_error: not_booked

  # After a time-out the booking may have been made, so only a clear refusal searches again.
  - id: not_booked
    type: branch
    edges:
      - {when: 'tool_error matches "^Error: slot .+ is already booked$"', to: taken}
    else: unsure

  - id: taken
    say: Someone has just taken that slot. Shall I look for another?
    edges:
      - {prompt: The caller agrees, to: search}
      - {prompt: The caller declines, to: bye}
    on_silence: bye

  - id: hours
    say: We are open from nine to five on weekdays. Shall we go on?
    on_silence: bye
    global_node_setting:
      condition: The caller asks about opening hours
      go_back_conditions:
        - {prompt: The caller is ready to go on}

  - {id: booked, type: end, say: "You are booked for {{time | time}} on {{day | date}}. Your confirmation is {{confirmation}}."}
  - {id: unsure, type: end, say: "I couldn't confirm the booking. We will call you back, so please don't book again."}
  - {id: sorry, type: end, say: I can't reach our calendar right now. Please call again later.}
  - {id: bye, type: end, say: Goodbye.}
