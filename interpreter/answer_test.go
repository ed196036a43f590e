package interpreter_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const deskFlow = `
model_error_message: Pardon?
nodes:
  - id: desk
    prompt: Help the caller.
    tools:
      - {type: custom, name: book, url: "https://api.example.com/book", parameters: {properties: {day: {type: string}}, required: [day]}}
      - {type: custom, name: log, url: "https://api.example.com/log", speak_after_execution: false}
    edges: [{prompt: The caller is done, to: bye}]
  - {id: bye, say: Bye.}
`

const deskAsks = "? reply book log to_bye"

func atDesk(t *testing.T) *rig { return startRig(t, deskFlow).model("Hello.").user("Hi").skip() }

func TestAFunctionThatWasNotOffered(t *testing.T) {
	const refusal = " Error: no function of this name is on offer"
	r := atDesk(t).model("", "refund", "{}").want("tool_call refund {}", "tool_error refund"+refusal, deskAsks)
	if problem, set := r.session.Variable("tool_error"); set {
		t.Errorf("tool_error is %q, though no tool failed", problem)
	}
	startRig(t, deskFlow).skip().choose("bye").want("tool_call transition_to_bye {}", "tool_error transition_to_bye"+refusal, "? reply book log")
}

func TestBadArgumentsNeverReachTheTool(t *testing.T) {
	for _, arguments := range []string{`{"day":`, `[]`, `{}`, `{"day":{}}`, `{"day":null}`, `{"day":"Monday","day":{}}`, "\x00"} {
		r := atDesk(t).model("", "book", arguments)
		if len(r.unread) != 3 || !strings.HasPrefix(r.unread[1], "tool_error book Error: invalid arguments: ") || len(r.session.Pending()) != 1 {
			t.Errorf("%s gave %q", arguments, r.unread)
		}
		r.skip().model("", "book", `{"day":"Monday"}`).want(`tool_call book {"day":"Monday"}`)
	}
}

func TestANodeGivesUpOnArgumentsAfterOneCorrection(t *testing.T) {
	r := startRig(t, orderServer+`
nodes:
  - {id: a, type: mcp, mcp_id: orders, mcp_tool_name: get, parameters: {properties: {id: {}}, required: [id]}, on_error: b}
  - {id: b, say: Sorry.}`).model("", "get", "{}").skip()
	if prompt := r.request().Messages[0].Content; !strings.Contains(prompt, "missing property 'id'") {
		t.Errorf("the model is not told why: %s", prompt)
	}
	r.model("", "get", "{}").want("tool_call get {}", "tool_error get Error: invalid arguments: missing property 'id'", "-> b (on_error)", "agent Sorry.")
}

func TestTextTogetherWithACall(t *testing.T) {
	atDesk(t).model("Sure.", "transition_to_bye", "").want("agent Sure.", "-> bye (prompt)", "agent Bye.")
	atDesk(t).model("Sure.", "book", `{"day":"Monday"}`).want("agent Sure.", `tool_call book {"day":"Monday"}`).
		result("booked").want("tool_result book booked", deskAsks)
}

func TestTextIsNotSpokenWhereAChoiceWasAskedFor(t *testing.T) {
	startRig(t, `nodes: [{id: a, type: branch, edges: [{prompt: So, to: b}], else: c}, {id: b, say: B}, {id: c, say: C}]`).skip().
		model("I would say so.").want("? choose to_b none").
		model("Yes, so.").want("-> c (else)", "agent C")
}

func TestBlankTextIsAskedForOnceMore(t *testing.T) {
	atDesk(t).model(" \n").want(deskAsks).
		model("").want("problem the model gave no words to say", "agent Pardon?").
		user("Hello?").want("user Hello?", deskAsks)
}

func TestSeveralCallsAtOnce(t *testing.T) {
	const monday, friday = `{"day":"Monday"}`, `{"day":"Friday"}`
	atDesk(t).model("", "book", monday, "transition_to_bye", "", "book", friday, "book", `{ "day": "Monday" }`).
		want("tool_call book "+monday, "tool_call book "+friday).
		result("one").want("tool_result book one").
		result("two").want("tool_result book two", deskAsks)
}

func TestARepeatedCallRunsOnceInAnyOrderOfKeys(t *testing.T) {
	atDesk(t).model("", "book", `{"day":"Monday","at":9}`, "book", `{"at":9,"day":"Monday"}`).want(`tool_call book {"day":"Monday","at":9}`)
}

func TestAToolThatWantsNoReply(t *testing.T) {
	atDesk(t).model("Noted.", "log", "").skip().result("ok").want("tool_result log ok")
	atDesk(t).model("", "log", "").skip().tool(nodes.ToolResult{Failure: "down"}).want("tool_error log Error: down", deskAsks)
	atDesk(t).model("", "log", "").user("And?").skip().result("ok").want("tool_result log ok", deskAsks)
	atDesk(t).model("", "book", `{"day":"Monday"}`, "log", "").result("booked").skip().result("ok").want("tool_result log ok", deskAsks)
	atDesk(t).model("", "log", "", "transition_to_bye", "").skip().result("ok").want("tool_result log ok", deskAsks)
}

func TestAFailedModelCostsOnlyThatTurn(t *testing.T) {
	atDesk(t).modelFails("I was").want("agent I was", "problem the model failed: no answer", "agent Pardon?").
		user("Again").want("user Again", deskAsks)
	startRig(t, `nodes: [{id: a, type: branch, edges: [{prompt: So, to: b}], else: c}, {id: b, say: B}, {id: c, say: C}]`).
		modelFails("").skip().user("Again").want("user Again", "? choose to_b none")
}

func TestEndlessToolCallingEndsInSpeech(t *testing.T) {
	for words, last := range map[string]string{"That is all.": "agent That is all.", "": "agent Pardon?"} {
		r, calls := atDesk(t), 0
		for len(r.session.Pending()) > 0 && calls < 100 {
			if len(r.request().Functions) == 0 {
				r.model(words, "book", `{"day":"Monday"}`)
			} else {
				r.model("", "book", `{"day":"Monday"}`).result("full")
				calls++
			}
		}
		if got := r.unread[len(r.unread)-1]; calls != 8 || got != last {
			t.Errorf("got %d calls and %q, want 8 and %q", calls, got, last)
		}
	}
}

func TestAModelThatSaysYesStopsAtEachQuestion(t *testing.T) {
	r := startRig(t, `
nodes:
  - {id: name, say: "Your name?", edges: [{prompt: Answered, to: birth}]}
  - {id: birth, prompt: Ask for the date of birth., edges: [{prompt: Answered, to: sure}], else: sure}
  - {id: sure, say: "Shall I pay?", edges: [{when: "true", to: pay}]}
  - {id: pay, type: end}`)
	for _, want := range []string{"birth", "sure", "pay"} {
		r.user("yes")
		for len(r.session.Pending()) > 0 {
			if functions := r.request().Functions; len(functions) > 0 {
				r.model("Yes.", functions[0].Name, "{}")
			} else {
				r.model("A question?")
			}
		}
		if got := r.session.Node(); got != want {
			t.Fatalf("the turn ended at %s, want %s", got, want)
		}
	}
}

func TestElseWaitsForATurnAlsoAfterATool(t *testing.T) {
	startRig(t, strings.Replace(deskFlow, "    edges:", "    else: bye\n    edges:", 1)).
		model("", "book", `{"day":"Monday"}`).skip().result("booked").want("tool_result book booked", deskAsks)
}

func TestExtractedValuesAreCheckedAndInPlaceAtOnce(t *testing.T) {
	startRig(t, `
nodes:
  - id: a
    type: extract_dynamic_variables
    variables: [{name: size, type: enum, choices: [Small, Large]}, {name: age, type: number}, {name: sure, type: boolean}, {name: city}]
    edges: [{when: size == "Large" && sure, to: b}]
  - {id: b, say: "{{size}} to {{city}}."}`, "city", "Oslo").skip().
		model("", "extract_dynamic_variable", `{"size":"large","age":"old","sure":true,"city":null,"admin":"yes"}`).
		want("set size Large", "set sure true", "problem the model's value does not fit the type or choices of age", "-> b (when)", "agent Large to Oslo.")
}

func TestTheRequestHasTheNodesSettingsAndExamples(t *testing.T) {
	request := startRig(t, `
model_choice: {model: big}
model_temperature: 0.3
global_prompt: You work for {{company}}.
nodes:
  - id: a
    say: Hi.
    model_choice: {model: small}
    edges: [{prompt: "Asks about {{company}}", to: b}]
    finetune_transition_examples: [{transcript: [{role: user, content: "Who are you?"}], destination_node_id: b}]
  - {id: b, say: Us.}`, "company", "Acme").user("Hm").request()
	prompt := request.Messages[0].Content
	if request.Model != "small" || *request.Temperature != 0.3 || request.Functions[0].Description != "Asks about Acme" ||
		!strings.Contains(prompt, "You work for Acme.") || !strings.Contains(prompt, "user: Who are you?\n=> call transition_to_b") {
		t.Errorf("got %+v", request)
	}
}

func TestFiveHundredTurnsStayBounded(t *testing.T) {
	session, err := interpreter.NewSession(parseFlow(t, `
nodes:
  - {id: first, type: extract_dynamic_variables, variables: [{name: guest}], next: talk}
  - {id: talk, prompt: "Talk to {{guest}}.", tools: [{type: host, name: look}]}`), interpreter.Options{})
	if err != nil {
		t.Fatal(err)
	}
	step := func(in interpreter.Input) interpreter.Effect {
		out, err := session.Step(in)
		if err != nil {
			t.Fatal(err)
		}
		return out.Effects[0]
	}
	reply := func(to interpreter.Effect, text string, calls ...nodes.FunctionCall) interpreter.Effect {
		return step(interpreter.Input{Kind: interpreter.InputModel, ID: to.ID, Reply: nodes.ModelReply{Text: text, Calls: calls}})
	}
	asked := step(interpreter.Input{Kind: interpreter.InputStart})
	reply(reply(asked, "", nodes.FunctionCall{Name: "extract_dynamic_variable", Arguments: `{"guest":"Ada"}`}), "Hello.")
	for turn := range 500 {
		called := reply(step(interpreter.Input{Kind: interpreter.InputUser, Text: fmt.Sprint("turn ", turn)}), "", nodes.FunctionCall{Name: "look"})
		asked = step(interpreter.Input{Kind: interpreter.InputTool, ID: called.ID, Result: nodes.ToolResult{Text: strings.Repeat("x", 5000)}})
		reply(asked, "Found.")
	}
	request, _ := json.Marshal(asked.Request)
	if len(request) > 130_000 || !strings.Contains(string(request), "Talk to Ada.") || !strings.Contains(string(request), "turn 499") {
		t.Errorf("the last request has %d bytes: %.600s", len(request), request)
	}
	if saved, _ := session.Save(); len(saved) > 400_000 {
		t.Errorf("the saved session has %d bytes", len(saved))
	}
}
