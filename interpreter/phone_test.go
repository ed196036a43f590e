package interpreter_test

import (
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// pressAt presses one key after another, each this long after the last.
func (r *rig) pressAt(start time.Time, gap time.Duration, keys string) *rig {
	for i, key := range keys {
		r.step(interpreter.Input{Kind: interpreter.InputKeypad, Text: string(key), At: start.Add(time.Duration(i) * gap)})
	}
	return r
}

func (r *rig) voicemail() *rig { return r.step(interpreter.Input{Kind: interpreter.InputVoicemail}) }

const cardThenMenu = `
start_node_id: card
nodes:
  - {id: card, say: Card?, collect: {into: card, digits: 4, secret: true, timeout_ms: 3000}, always: menu}
  - {id: menu, say: Menu., always: done}
  - {id: done, say: "Got {{last_user_message}}."}`

func TestKeysPastTheEndOfASecretAreDropped(t *testing.T) {
	r := startRig(t, cardThenMenu).skip()
	r.pressAt(rigTime, 300*time.Millisecond, "481277").want("keypad ***", "set card ***", "-> menu (always)", "agent Menu.")
	r.pressAt(rigTime.Add(3*time.Second), 0, "#").want()
	r.pressAt(rigTime.Add(4*time.Second), 0, "2").want("keypad 2", "-> done (always)", "agent Got 2.")
}

func TestASilenceEndsTheDroppingOfKeysWhereTheHostGivesNoTime(t *testing.T) {
	r := startRig(t, cardThenMenu).pressAt(time.Time{}, 0, "48127").silence(2 * time.Second).skip()
	r.pressAt(time.Time{}, 0, "2").want("keypad 2", "-> done (always)", "agent Got 2.")
}

func TestAnEntryEndsAtTheNodesOwnTimeOut(t *testing.T) {
	r := startRig(t, cardThenMenu).skip().pressAt(rigTime, time.Second, "48").want()
	if got := r.session.Patience(); got != 3*time.Second {
		t.Errorf("the patience is %v, want 3s", got)
	}
	r.silence(3*time.Second).want("silence 3s", "keypad ***", "set card ***", "-> menu (always)", "agent Menu.")
	if card, _ := r.session.Variable("card"); card != "48" {
		t.Errorf("the card is %q, want 48", card)
	}
}

func TestHalfASecretGoesToNoOtherNode(t *testing.T) {
	r := startRig(t, cardThenMenu).pressAt(rigTime, time.Second, "48").user("never mind").skip()
	r.pressAt(rigTime.Add(time.Minute), 0, "2").want("keypad 2", "-> done (always)", "agent Got 2.")
}

func TestKeysStaySecretAfterTheirQuestionIsRolledBack(t *testing.T) {
	r := startRig(t, `
start_node_id: ask
nodes:
  - {id: ask, say: Pay now?, always: card}
  - {id: card, say: Card?, collect: {into: card, secret: true}}`).user("yes").interrupt("").skip()
	r.step(interpreter.Input{Kind: interpreter.InputKeypad, Text: "4812", Complete: true}).want("keypad ***", "-> card (always)", "agent Card?")
}

func TestATurnHasAtMostTheLimitOfKeys(t *testing.T) {
	const source = `
user_dtmf_options: {digit_limit: 1, termination_key: "#"}
start_node_id: menu
nodes:
  - {id: menu, say: Menu., edges: [{when: last_user_message == "1", to: menu}, {prompt: other, to: menu}]}`
	startRig(t, source).skip().step(interpreter.Input{Kind: interpreter.InputKeypad, Text: "11"}).
		want("keypad 1", "-> menu (when)", "agent Menu.")
	r := startRig(t, source).pressAt(rigTime, time.Second, "23").skip()
	if last, _ := r.session.Variable("last_user_message"); last != "3" {
		t.Errorf("a second key before the answer made the turn %q, want 3", last)
	}
}

func TestARollbackUndoesACounter(t *testing.T) {
	r := startRig(t, `
nodes:
  - {id: ask, say: Again?, compute: {tries: "(tries ?? 0) + 1"}, always: ask}`).user("no").interrupt("").user("I mean yes")
	if tries, _ := r.session.Variable("tries"); tries != "2" {
		t.Errorf("tries is %s after one turn, want 2", tries)
	}
}

func TestAValueThatFeedsOnItselfStopsAtTheLimit(t *testing.T) {
	r := startRig(t, `
default_dynamic_variables: {x: ab}
nodes:
  - {id: a, say: Go., set: {x: "{{x}}{{x}}{{x}}{{x}}{{x}}{{x}}{{x}}{{x}}"}, always: a}`)
	for range 5 {
		r.user("more")
	}
	r.skip().user("more").want("user more", "-> a (always)", "problem x is not set, since its value passes the limit of 1 MiB", "set x ab", "agent Go.")
}

func TestTheLimitOnSilenceTakesTheEdgeOnce(t *testing.T) {
	r := startRig(t, `
end_call_after_silence_ms: 5000
nodes: [{id: ask, say: Hello?, on_silence: ask}]`).skip()
	r.silence(5*time.Second).want("silence 5s", "-> ask (on_silence)", "agent Hello?")
	r.silence(5*time.Second).want("silence 5s", "ended inactivity", "! hang_up")
}

func TestSilenceIsNoLoop(t *testing.T) {
	r := startRig(t, `nodes: [{id: hold, say: Please hold., wait_until_heard: true, next: hold}]`)
	for range 30 {
		r.silence(time.Second)
	}
	if ended := r.session.Ended(); ended != "" {
		t.Errorf("the call ended with %s", ended)
	}
}

func TestACallerWhoSpeaksJustAfterTheLineIsStillInTime(t *testing.T) {
	r := startRig(t, `
start_node_id: warn
nodes:
  - {id: warn, say: Say stop., wait_until_heard: true, edges: [{when: last_user_message == "stop", to: bye}], next: go}
  - {id: go, prompt: Go on.}
  - {id: bye, type: end}`).silence(time.Second).user("stop")
	if node := r.session.Node(); node != "bye" {
		t.Errorf("the call is at %s, want bye", node)
	}
}

func TestAWrittenLineIsHeardAtOnce(t *testing.T) {
	f := parseFlow(t, `{start_node_id: a, nodes: [{id: a, say: One., wait_until_heard: true, next: b}, {id: b, say: Two.}]}`)
	startRigWith(t, f, interpreter.Options{Chat: true}).want("-> a (start)", "agent One.", "-> b (next)", "agent Two.")
}

func TestAMachineThatIsReportedDuringAToolWaitsForATalkingNode(t *testing.T) {
	r := startRig(t, `
mcps: [{id: m, url: "https://mcp.example.com/mcp"}]
start_node_id: look
nodes:
  - {id: look, type: mcp, mcp_id: m, mcp_tool_name: look, arguments: {}, next: greet}
  - {id: greet, say: Hello., on_voicemail: message}
  - {id: message, type: end, say: Call back.}`).skip().voicemail().want()
	r.result("ok").want("tool_result look ok", "-> greet (next)", "-> message (on_voicemail)", "agent Call back.", "ended agent_hangup", "! hang_up")
}

func TestAnExportsVoicemailOption(t *testing.T) {
	const talk = "\nnodes: [{id: a, say: Hello.}]"
	for settings, want := range map[string][]string{
		"voicemail_option: {action: {type: hangup}}":                        {"ended voicemail_reached", "! hang_up"},
		"voicemail_option: {action: {type: static_text, text: Call back.}}": {"agent Call back.", "ended voicemail_reached", "! hang_up"},
		"enable_voicemail_detection: true\nvoicemail_message: Call back.":   {"agent Call back.", "ended voicemail_reached", "! hang_up"},
		"voicemail_option: null":                                            nil,
	} {
		startRig(t, settings+talk).skip().voicemail().want(want...)
	}
	r := startRig(t, "voicemail_option: {action: {type: prompt, text: Ask for a call.}}"+talk).voicemail().skip()
	if request := r.request(); request.Purpose != nodes.PurposeAnnounce || !strings.Contains(request.Messages[0].Content, "Ask for a call.") {
		t.Errorf("the model is asked to %s, with %s", request.Purpose, request.Messages[0].Content)
	}
	r.user("Leave a message after the tone.").want().model("Call us.").want("agent Call us.", "ended voicemail_reached", "! hang_up")
}

func TestPathsAndFiltersShowNoSecret(t *testing.T) {
	r := startRig(t, `
secrets: [patient, login.code]
nodes: [{id: a, say: "{{patient.ssn}}; {{note | spell}}; {{login}}; {{login.user}}; {{api_key | default: none}}"}]`,
		"patient", `{"ssn":"078"}`, "note", "is k-9911", "api_key", "k-9911", "login", `{"user":"ada","code":"55667"}`)
	r.want("-> a (start)", `agent ***; is ***; {"user":"ada","code":"***"}; ada; ***`)
}

func TestAVariableOfThatVeryNameBeatsAPath(t *testing.T) {
	startRig(t, `nodes: [{id: a, say: "{{a.b}} {{a.c}} {{a.d}} {{a.b | spell}} {{a.c | loud}}"}]`, "a", `{"b":"in","c":"path"}`, "a.b", "own").
		want("-> a (start)", "agent own path {{a.d}} O W N path")
}
