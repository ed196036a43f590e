package retell_test

import (
	"testing"
	"testing/fstest"

	"github.com/callflow/callflow/flow"
)

// shop has one of each way to leave a node.
const shop = `
start_node_id: ask
tools:
  - {tool_id: order, type: custom, name: get_order, url: "https://shop.example.com/order", response_variables: {total: total, api_token: auth}}
nodes:
  - {id: ask, name: Greeting, prompt: Ask what they want., edges: [{prompt: A refund, to: note}, {prompt: A person, to: transfer}]}
  - {id: note, type: extract_dynamic_variables, variables: [{name: order_id}], edges: [{equation: "order_id exists", to: lookup}], else: ask}
  - {id: lookup, name: Look up, type: function, tool_id: order, edges: [{equation: "{{total}} < 200", to: confirm}], else: review}
  - {id: confirm, prompt: Ask if they are sure., edges: [{prompt: Sure, to: refund}], else: ask}
  - {id: review, say: A colleague will look at it., next: transfer}
  - {id: transfer, type: transfer_call, transfer_destination: "+14155550123", on_error: sorry}
  - {id: sorry, say: Nobody is in. Anything else?, always: ask}
  - {id: refund, type: end, say: Your money is on its way.}
  - id: hours
    prompt: Give the opening hours.
    global_node_setting: {condition: Asks when the shop is open, cool_down: 3, go_back_conditions: [{prompt: Has heard enough}]}
`

// desk has a component that is used twice, a subagent, a tool in the background, and a global node that an edge leads to as well.
const desk = `
start_node_id: hello
tools:
  - {tool_id: crm, type: custom, name: find_caller, url: "https://crm.example.com/find", response_variables: {tier: tier}}
components:
  - name: verify
    start_node_id: pin
    nodes:
      - {id: pin, prompt: Ask for the PIN., edges: [{prompt: Gave it, to: done}]}
      - {id: done, type: end}
nodes:
  - {id: hello, type: function, tool_id: crm, wait_for_result: false, else: menu}
  - id: menu
    prompt: Ask what they want.
    edges: [{equation: "{{tier}} == gold", to: vip}, {prompt: Pay, to: check_pay}, {prompt: Move, to: check_move}, {prompt: Help, to: help}]
  - {id: check_pay, type: component, component_id: verify, else: pay}
  - {id: check_move, type: component, component_id: verify, else: move}
  - id: pay
    type: subagent
    prompt: Take the payment.
    tools: [{type: custom, name: charge, url: "https://pay.example.com/charge", response_variables: {paid: paid}}]
    edges: [{equation: "{{paid}} == yes", to: bye}, {prompt: Gives up, to: menu}]
  - {id: move, type: agent_swap, agent_id: agent_moves, on_error: menu}
  - {id: vip, say: Welcome back., always: check_pay}
  - {id: help, prompt: Help them., edges: [{prompt: Done, to: bye}], global_node_setting: {condition: Is lost, cool_down: 4, go_back_conditions: [{prompt: Is fine}]}}
  - {id: bye, type: end, say: Goodbye.}
`

func parse(t testing.TB, source string) *flow.Flow {
	t.Helper()
	f, err := flow.LoadFS(fstest.MapFS{"flow.yaml": {Data: []byte(source)}}, "flow.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return f
}
