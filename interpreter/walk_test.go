package interpreter_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const edgeOrderFlow = `
nodes:
  - id: ask
    say: Well?
    edges:
      - {prompt: The model thinks so, to: prompted}
      - {when: last_user_message contains "one", to: first}
      - transition_condition: {type: equation, equations: [{left: "{{last_user_message}}", operator: contains, right: two}]}
        to: second
    %s
  - {id: prompted, say: P}
  - {id: first, say: F}
  - {id: second, say: S}
  - {id: other, say: O}
  - {id: help, say: H, global_node_setting: {condition: Wants help}}
`

func TestEdgeOrder(t *testing.T) {
	start := func(slot string) *rig { return startRig(t, fmt.Sprintf(edgeOrderFlow, slot)) }

	start("next: other").want("-> ask (start)", "agent Well?", "-> other (next)", "agent O")
	start("always: other").skip().user("one").want("user one", "-> other (always)", "agent O")
	start("else: other").skip().user("two one").want("user two one", "-> first (when)", "agent F")
	start("else: other").skip().user("two").want("user two", "-> second (equation)", "agent S")
	start("else: other").skip().user("hm").want("user hm", "? choose to_prompted to_help none").
		choose("prompted").want("-> prompted (prompt)", "agent P")
	start("else: other").user("hm").skip().model("", "none", "").want("-> other (else)", "agent O")
	start("").skip().user("hm").want("user hm", "? reply to_prompted to_help").
		model("Go on.").want("agent Go on.")
}

func TestAStaticNodeThatStaysOffersItsSentenceAsStandIn(t *testing.T) {
	r := startRig(t, `nodes: [{id: a, say: "Hello {{name}}."}]`, "name", "Ada").user("what?")
	if got := r.request().StandIn; got != "Hello Ada." {
		t.Errorf("got %q", got)
	}
}

func TestTheCallerSpeaksFirst(t *testing.T) {
	const source = `
start_speaker: user
begin_after_user_silence_ms: 3000
nodes:
  - {id: a, say: Hello., edges: [{when: last_user_message == "go", to: b}]}
  - {id: b, say: Gone.}`
	startRig(t, source).want("-> a (start)").user("go").want("user go", "-> b (when)", "agent Gone.")
	startRig(t, source).skip().user("hi").want("user hi", "agent Hello.")
	r := startRig(t, source).skip()
	r.silence(r.session.Patience()).want("silence 3s", "agent Hello.")
}

func TestAGreetingComesBeforeASilentStartNode(t *testing.T) {
	startRig(t, `
begin_message: Welcome.
nodes:
  - {id: route, type: branch, else: ask}
  - {id: ask, say: "Yes?", always: route}`).
		want("-> route (start)", "agent Welcome.", "-> ask (else)", "agent Yes?").
		user("hi").want("user hi", "-> route (always)", "-> ask (else)", "agent Yes?")
}

const globalFlow = `
nodes:
  - {id: a, say: "A?", edges: [{prompt: Done, to: b}]}
  - {id: b, say: "B?", edges: [{prompt: Done, to: a}]}
  - id: help
    say: Help.
    edges: [{prompt: Gives up, to: b}]
    global_node_setting:
      condition: Wants help
      cool_down: 2
      go_back_conditions: [{prompt: Is helped}, {when: last_user_message == "back"}]
  - {id: price, say: Price., global_node_setting: {condition: Asks the price, go_back_conditions: [{prompt: Knows}]}}
`

func TestAGlobalNodeGoesBackAndCoolsDown(t *testing.T) {
	startRig(t, globalFlow).user("help").skip().
		choose("help").want("-> help (global)", "agent Help.").
		user("thanks").want("user thanks", "? reply to_b go_back to_price").
		model("", "go_back", "").want("-> a (back)", "? reply").
		model("So, A?").skip().
		user("help").want("user help", "? reply to_b to_price"). // one move since
		choose("b").skip().
		user("help").want("user help", "? reply to_a to_help to_price")
}

func TestGlobalNodesGoBackInOrder(t *testing.T) {
	startRig(t, globalFlow).user("help").choose("help").user("price").choose("price").user("ok").skip().
		model("", "go_back", "").want("-> help (back)", "? reply").model("More help?").skip().
		user("back").want("user back", "-> a (back)", "? reply")
}

func TestGoingBackDoesNotRepeatAnAction(t *testing.T) {
	startRig(t, orderServer+`
nodes:
  - {id: book, type: mcp, mcp_id: orders, mcp_tool_name: book, arguments: {}}
  - {id: help, say: Help., global_node_setting: {condition: Wants help, go_back_conditions: [{when: "true"}]}}`).
		result("done").user("help").choose("help").skip().
		user("ok").want("user ok", "-> book (back)")
}

func TestGoingBackDoesNotTurnAFailureIntoASuccess(t *testing.T) {
	startRig(t, `
nodes:
  - {id: text, type: sms, say: Hello., success_edge: {destination_node_id: sent}}
  - {id: sent, say: Sent.}
  - {id: help, say: Help., global_node_setting: {condition: Wants help, go_back_conditions: [{when: "true"}]}}`).
		tool(nodes.ToolResult{Failure: "down"}).user("help").choose("help").skip().
		user("ok").want("user ok", "-> text (back)")
}

func TestALoopEndsTheCallAndIsNamed(t *testing.T) {
	for cycle, source := range map[string]string{
		"a -> a":           `nodes: [{id: a, type: branch, else: a}]`,
		"b -> c -> d -> b": `nodes: [{id: a, say: Hi., next: b}, {id: b, type: branch, else: c}, {id: c, say: Again., next: d}, {id: d, type: branch, else: b}]`,
	} {
		r := startRig(t, source)
		r.unread = r.unread[len(r.unread)-3:]
		r.want("problem the flow loops without waiting for the caller: "+cycle, "ended error_loop", "! hang_up")
	}
}

func TestASilentGlobalNodeCannotTriggerItself(t *testing.T) {
	startRig(t, `
nodes:
  - {id: a, prompt: Talk.}
  - {id: g, type: branch, global_node_setting: {condition: Always, go_back_conditions: [{when: "true"}]}}`).
		model("Hi.").user("hi").skip().
		choose("g").want("-> g (global)", "-> a (back)", "? reply")
}

func TestTurnsAreNotALoop(t *testing.T) {
	r := startRig(t, `nodes: [{id: a, say: "Again?", always: a}]`)
	for range 30 {
		r.skip().user("yes").want("user yes", "-> a (always)", "agent Again?")
	}
}

func TestALongChainIsNotALoop(t *testing.T) {
	source := "start_node_id: n3000\nnodes:\n- {id: n0, type: end}\n"
	for i := range 3000 {
		source += fmt.Sprintf("- {id: n%d, type: branch, else: n%d}\n", i+1, i)
	}
	if r := startRig(t, source); r.session.Ended() != "agent_hangup" {
		t.Errorf("the call ended with %q at %s", r.session.Ended(), r.session.Node())
	}
}

func TestAComponentRunsAndReturns(t *testing.T) {
	const source = `
components:
  - name: verify
    start_node_id: ask
    nodes:
      - {id: ask, say: "Your code?", always: done}
      - {id: done, type: end}
      - {id: why, say: For safety., global_node_setting: {condition: Asks why}}
  - {name: pause, start_node_id: wait, nodes: [{id: wait, say: "Ready?"}]}
nodes:
  - id: check
    type: component
    component_id: verify
    edges: [{when: last_user_message == "42", to: inside}]
    else: check
  - {id: inside, type: component, component_id: pause, else: check}
  - {id: human, say: Moment., global_node_setting: {condition: Wants a person}}`
	startRig(t, source).want("-> check (start)", "-> check/ask (component)", "agent Your code?").
		user("7").want("user 7", "-> check/done (always)", "-> check (return)", "-> check (else)", "-> check/ask (component)", "agent Your code?").
		user("42").skip().
		user("why").want("user why", "? reply to_human") // not the other component's global node
}

func TestAPromptAgentMovesBetweenStates(t *testing.T) {
	r := startRig(t, `
general_prompt: You book tables.
begin_message: Hello.
general_tools: [{type: end_call, name: end_call, speak_during_execution: false}]
starting_state: greet
states:
  - name: greet
    state_prompt: Ask for a name.
    edges:
      - {destination_state_name: book, description: Has a name, parameters: {properties: {guest: {type: string}}, required: [guest]}}
  - {name: book, state_prompt: "Book for {{guest}}, who came from {{previous_agent_state}}."}`).
		want("-> greet (start)", "agent Hello.").
		user("Ada").want("user Ada", "? reply end_call to_book").
		model("", "transition_to_book", `{"guest":"Ada","admin":"yes"}`).want("set guest Ada", "-> book (prompt)", "? reply end_call")
	if prompt := r.request().Messages[0].Content; !strings.Contains(prompt, "You book tables.") || !strings.Contains(prompt, "Book for Ada, who came from greet.") {
		t.Errorf("the prompt is %q", prompt)
	}
	r.model("Bye.", "end_call", "").want("agent Bye.", "tool_call end_call {}", "tool_result end_call ok", "ended agent_hangup", "! hang_up")
}

func TestACallCanStartElsewhere(t *testing.T) {
	f := parseFlow(t, globalFlow)
	startRigWith(t, f, interpreter.Options{StartNode: "b"}).want("-> b (start)", "agent B?")
	if _, err := interpreter.NewSession(f, interpreter.Options{StartNode: "hlep"}); err == nil || !strings.Contains(err.Error(), `"help"`) {
		t.Errorf("got %v, want a hint", err)
	}
}
