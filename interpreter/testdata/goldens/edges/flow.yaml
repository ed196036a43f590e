mcps:
  - {id: crm, url: "https://mcp.example.com/mcp"}
start_node_id: greet
nodes:
  - id: greet
    say: How can I help?
    edges:
      - {prompt: The caller asks about points, to: fetch}
      - {when: last_user_message == "9", to: spin}
  - id: fetch
    type: mcp
    mcp_id: crm
    mcp_tool_name: points
    arguments: {}
    wait_for_result: false
    response_variables: {points: points}
    next: meanwhile
  - {id: meanwhile, say: "While I look, how was your stay?", always: tell}
  - {id: tell, say: "You have {{points}} points."}
  - {id: spin, type: branch, else: spun}
  - {id: spun, type: branch, else: spin}
  - id: hours
    say: We open at nine.
    global_node_setting:
      condition: The caller asks for the opening hours
      cool_down: 3
      go_back_conditions: [{prompt: The caller has the answer}]
