flow: flow.yaml
tools:
  check_availability_cal: [{args: {start_time: "2026-01-12T00:00:00Z", end_time: "2026-01-13T00:00:00Z"}, result: {slots: ["09:00"]}}]
turns:
  - {user: Is Monday free, call: check_availability_cal}
