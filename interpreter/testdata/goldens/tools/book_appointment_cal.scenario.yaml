flow: flow.yaml
tools:
  book_appointment_cal: [{args: {start_time: "2026-01-12T09:00:00Z", name: Ada, email: ada@example.com}, error: the slot is taken}]
turns:
  - {user: Book it, call: book_appointment_cal}
