# Offers the first free slot of a day, and books it once the caller agrees.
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

  - id: search
    type: mcp
    mcp_id: calendar
    mcp_tool_name: find_slots
    arguments: {date: "{{day}}"}
    response_variables: {slot_id: "slots[0].slot_id", time: "slots[0].time"}
    edges:
      - {when: exists(slot_id) && exists(time), to: offer}
    else: other_day
    on_error: sorry

  - id: offer
    say: I have {{time}} on {{day}}. Shall I book it?
    edges:
      - {prompt: The caller agrees, to: book}
      - {prompt: The caller wants another day, to: other_day}

  - id: other_day
    say: That day won't work, then. Which other day suits you?
    edges:
      - {prompt: The caller named a day, to: capture}
      - {prompt: The caller no longer wants an appointment, to: bye}

  - id: book
    type: mcp
    say: Booking that now.
    mcp_id: calendar
    mcp_tool_name: book_appointment
    arguments: {slot_id: "{{slot_id}}", name: "{{name}}"}
    response_variables: {confirmation: confirmation}
    edges:
      - {when: exists(confirmation), to: booked}
    else: unsure
    on_error: not_booked

  # After a time-out the booking may have been made, so only a clear refusal searches again.
  - id: not_booked
    type: branch
    edges:
      - {when: tool_error contains "already booked", to: taken}
    else: unsure

  - id: taken
    say: Someone has just taken that slot. Shall I look for another?
    edges:
      - {prompt: The caller agrees, to: search}
      - {prompt: The caller declines, to: bye}

  - id: hours
    say: We are open from nine to five on weekdays. Shall we go on?
    global_node_setting:
      condition: The caller asks about opening hours
      go_back_conditions:
        - {prompt: The caller is ready to go on}

  - {id: booked, type: end, say: "You are booked for {{time}} on {{day}}. Your confirmation is {{confirmation}}."}
  - {id: unsure, type: end, say: "I couldn't confirm the booking. We will call you back, so please don't book again."}
  - {id: sorry, type: end, say: I can't reach our calendar right now. Please call again later.}
  - {id: bye, type: end, say: Goodbye.}
