package interpreter_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const bookingFlow = orderServer + `
nodes:
  - {id: ask, say: "Which day?", always: note}
  - {id: note, type: extract_dynamic_variables, variables: [{name: day}], next: confirm}
  - {id: confirm, say: "{{day}}, is that right?", edges: [{prompt: Yes, to: book}]}
  - {id: book, type: mcp, mcp_id: orders, mcp_tool_name: book, arguments: {}, say: One moment., response_variables: {code: code}, next: done}
  - {id: done, say: "Your code is {{code}}."}
`

const noteAsks = "? extract extract_dynamic_variable"

func atConfirm(t *testing.T) *rig {
	return startRig(t, bookingFlow).user("Monday").model("", "extract_dynamic_variable", `{"day":"Monday"}`).skip()
}

func (r *rig) speaking() *rig { return r.step(interpreter.Input{Kind: interpreter.InputSpeaking}) }

func TestAnUnspokenTurnIsRolledBack(t *testing.T) {
	atConfirm(t).interrupt("").want("interrupted", "cut", "rolled_back ask", "unset day").
		user("no, Friday").want("amended Monday no, Friday", "-> note (always)", noteAsks).
		wantTranscript("node_transition: ask", "agent: Which day?", "user: Monday no, Friday", "node_transition: note")
}

func TestOverlappingTurnsEnterANodeOnce(t *testing.T) {
	startRig(t, bookingFlow).user("Monday").skip().
		user("or Friday").want("rolled_back ask", "amended Monday or Friday", "-> note (always)", "! cancel_model", noteAsks).
		step(interpreter.Input{Kind: interpreter.InputUser, Text: "Friday", Replace: true}).
		wantTranscript("node_transition: ask", "agent: Which day?", "user: Friday", "node_transition: note")
}

func TestTheTranscriptHoldsWhatWasHeard(t *testing.T) {
	r := atConfirm(t).interrupt("monday is").want("interrupted monday is", "cut Monday, is").user("yes")
	if got := r.request().Messages[3].Content; got != "Monday, is" {
		t.Errorf("the model is shown %q", got)
	}
	atDesk(t).interrupt("Let me th").want("interrupted Let me th", "agent Let me th", "! cancel_model").
		user("wait").want("user wait", deskAsks)
}

func TestAnUnheardQuestionIsAskedAgain(t *testing.T) {
	startRig(t, `nodes: [{id: a, say: Welcome to Acme., next: b}, {id: b, say: "Shall I pay?", always: c}, {id: c, type: end}]`).skip().
		interrupt("Welcome to").want("interrupted Welcome to", "cut Welcome to", "cut", "rolled_back a").
		user("yes").want("user yes", "-> b (next)", "agent Shall I pay?")
}

func TestAnInterruptedEdgeCanStillBeTaken(t *testing.T) {
	atConfirm(t).user("yes").skip().interrupt("").want("interrupted", "rolled_back confirm", "! cancel_model").
		user("please").want("amended yes please", "? reply to_book").
		choose("book").want("-> book (prompt)", "agent One moment.", "tool_call book {}")
}

func TestAStartedToolIsKeptAndAnsweredOnce(t *testing.T) {
	const result, reply = `{"code":"K7"}`, "agent Your code is K7."
	booking := func() *rig { return atConfirm(t).user("yes").choose("book").skip() }

	booking().interrupt("").want("interrupted", "cut").
		user("by the window").want("amended yes by the window").
		result(result).want("tool_result book "+result, "set code K7", "-> done (next)", reply)
	booking().speaking().result(result).want("tool_result book "+result, "set code K7").
		user("thanks").want("user thanks", "-> done (next)", reply)
	booking().result(result).skip().interrupt("One moment.").want("interrupted One moment.", "cut", "rolled_back book").
		user("hello").want("user hello", "-> done (next)", reply)
}

func TestNoToolStartsWhileTheCallerSpeaks(t *testing.T) {
	atConfirm(t).user("yes").speaking().skip().choose("book").want("rolled_back confirm").
		user("no, wait").want("amended yes no, wait", "? reply to_book")
}

func TestNoiseOnlyDelaysTheTurn(t *testing.T) {
	r := atConfirm(t).interrupt("").skip()
	r.silence(r.session.Patience()).want("silence 2s", "-> note (always)", noteAsks)
}

func TestLinesBeforeASilenceCannotBeCut(t *testing.T) {
	atConfirm(t).silence(time.Second).skip().interrupt("").want("interrupted")
}

func TestAnInterruptedGoodbyeOrTransfer(t *testing.T) {
	start := func(node string) *rig {
		return startRig(t, fmt.Sprintf(`nodes: [{id: a, say: "More?", always: b}, {id: b, %s}]`, node)).user("no").skip()
	}
	const transfer = `type: transfer_call, transfer_destination: "+14155550123", `

	if r := start("type: end, say: Good bye.").interrupt("Good").want("interrupted Good", "cut Good"); r.session.Ended() == "" {
		t.Error("a goodbye that had begun did not complete")
	}
	start("type: end, say: Good bye.").interrupt("").want("interrupted", "cut", "rolled_back a").
		user("thanks").want("amended no thanks", "-> b (always)", "agent Good bye.", "ended agent_hangup", "! hang_up")
	start("type: end, prompt: Say bye.").interrupt("Good").want("interrupted Good", "agent Good", "ended agent_hangup", "! cancel_model", "! hang_up")
	start(transfer+"say: Hold on.").interrupt("").user("wait").skip().result("").want("tool_result transfer_call ok", "ended call_transfer")
	start(transfer+"prompt: Say so.").interrupt("Conn").
		want("interrupted Conn", "agent Conn", `tool_call transfer_call {"number":"+14155550123"}`, "! cancel_model")
	start(transfer+"prompt: Say so.").user("thanks").want("rolled_back a", "amended no thanks", "-> b (always)", "! cancel_model", "? announce")
}

func TestARollbackUndoesACallThatWasNeverSent(t *testing.T) {
	r := startRig(t, orderServer+`
nodes:
  - {id: a, type: mcp, mcp_id: orders, mcp_tool_name: get, arguments: {}, response_variables: {status: status}, next: b}
  - {id: b, say: "More?", always: c}
  - {id: c, type: mcp, mcp_id: gone, mcp_tool_name: get, response_variables: {status: status}, next: d}
  - {id: d, say: Sorry.}`).result(`{"status":"paid"}`).user("yes").skip().
		interrupt("").want("interrupted", "cut", "rolled_back b", "set status paid")
	if problem, set := r.session.Variable("tool_error"); set {
		t.Errorf("tool_error is still %q", problem)
	}
}

func TestARollbackKeepsABackgroundResult(t *testing.T) {
	r := startRig(t, backgroundFlow).user("well?").tool(nodes.ToolResult{Failure: "down"}).interrupt("")
	if _, set := r.session.Variable("tool_error"); !set {
		t.Error("the result's error was rolled back")
	}
}
