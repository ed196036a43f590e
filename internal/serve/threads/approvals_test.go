package threads_test

import (
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit/apitest"
)

func (th thread) decision(pause apitest.Reply, index int, approved bool) body {
	return th.ref(body{"decisions": []body{{"toolCallId": pause.Texts("pendingApprovals.#.id")[index], "approved": approved, "reason": "not today"}}})
}

func TestApprovalsInReverseOrderReachTheirOwnTools(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		th := w.start().createWithOffice(nil)
		events := th.follow("")
		expect(t, th.say(`call write_note {"text":"first"}; send_mail {"text":"second"}`), awaitingApproval)
		pending := th.ok("list-pending-approvals", th.ref(nil))
		equal(t, pending.Text("pendingApprovals.#.[serverId,name,isClientTool]"), `[["office","write_note",false],["office","send_mail",false]]`)
		equal(t, w.toolCalls(), "")
		th.refused("submit-client-tool-results", th.ref(body{"clientToolCursor": 0, "results": []body{{"toolCallId": "call_0", "resultJson": 1}}}),
			400, "unknown_tool_call", "")

		expect(t, th.ok("submit-tool-approvals", th.decision(pending, 1, true)), awaitingApproval)
		_, types := events.until("tool_call_completed")
		equal(t, types, "run_started message_created tools_discovered approval_requested approval_requested run_paused tool_call_started tool_call_completed")
		equal(t, w.toolCalls(), "send_mail second")
		for range 2 {
			expect(t, th.ok("submit-tool-approvals-sync", th.decision(pending, 0, true)), completed, "did write_note first | did send_mail second")
		}
		th.refused("submit-tool-approvals", th.decision(pending, 0, false), 409, "already_answered", "")
		equal(t, w.toolCalls(), "send_mail second, write_note first")
	})
}

func TestADenialIsAnErrorResult(t *testing.T) {
	w := onSQLite(t)
	th := w.start().createWithOffice(nil)
	pause := th.say(`call write_note {}; vibrate {}; read_note {"text":"a"}`)
	equal(t, pause.Text("[status,pendingClientTools.#.name,pendingApprovals.#.name]"), `["`+awaitingClient+`",["vibrate"],["write_note"]]`)
	expect(t, th.answer(pause, 0, "ok"), awaitingApproval)
	th.refused("submit-tool-approvals", th.ref(body{"decisions": []body{{"toolCallId": "call_0"}}}), 400, "invalid_request", "approved")
	expect(t, th.ok("submit-tool-approvals-sync", th.decision(pause, 0, false)), completed,
		"Error: approval was denied, so the tool was not called: not today | ok | did read_note a")
	equal(t, w.toolCalls(), "read_note a")
}

func TestAnApprovalExpires(t *testing.T) {
	w := onSQLite(t)
	th := w.start().createWithOffice(body{"settings": body{"approvalTimeoutSeconds": 0.05}})
	th.ok("send-message", th.message(`call write_note {}`, nil))
	equal(t, th.await("", completed).Text("messages.1.content.0.content"), "Error: the approval expired, so the tool was not called")
	th.refused("submit-tool-approvals", th.ref(body{"decisions": []body{{"toolCallId": "call_0", "approved": true}}}), 410, "tool_call_expired", "not called")
	equal(t, w.toolCalls(), "")
}

func TestAThreadCanRequireApprovalOfAnyToolButTheClients(t *testing.T) {
	w := onSQLite(t)
	c := w.start()
	all := body{"clientTools": appTools, "mcpServerIds": []string{"office"}, "requireApproval": []string{"*"}}
	pause := c.create(body{"defaultGenerationConfig": all}).say(`call read_note {}; vibrate {}`)
	equal(t, pause.Text("[pendingClientTools.#.name,pendingApprovals.#.name]"), `[["vibrate"],["read_note"]]`)

	th := c.create(body{"agentId": "note", "variables": body{"pass": "hunter22"}, "defaultGenerationConfig": body{"requireApproval": []string{"write_note"}}})
	pause = th.say("milk")
	equal(t, pause.Text("pendingApprovals.0.argumentsJson"), `{"text":"milk ***"}`)
	equal(t, w.toolCalls(), "")
	expect(t, th.ok("submit-tool-approvals-sync", th.decision(pause, 0, true)), completed, "What shall I note?")
	equal(t, w.toolCalls(), "write_note milk hunter22")
}

func TestToolsAreDiscoveredOnEveryTurn(t *testing.T) {
	w := onSQLite(t)
	th := w.start().create(body{"defaultGenerationConfig": body{"mcpServerIds": []string{"office", "private"}}})
	expect(t, th.say(`call print {}`), completed, "Error: no function of this name is on offer")
	w.addTool("print")
	expect(t, th.say(`call print {"text":"user_456"}`), completed, "did print user_456")
	problem, _ := th.follow("").until("problem")
	equal(t, strings.HasPrefix(problem.Get("error.message").String(), "private: "), true)

	if reply := th.post("update-settings", th.ref(body{"defaultGenerationConfig": body{"mcpServerIds": []string{"ofice"}}})); reply.Status/100 != 4 {
		t.Errorf("an unknown server was selected: %s", reply.Raw)
	}
	th.ok("update-settings", th.ref(body{"defaultGenerationConfig": body{"mcpServerIds": []string{}}}))
	expect(t, th.say(`call print {}`), completed, "Error: no function of this name is on offer")
}

func TestAClientToolKeepsItsNameBesideADiscoveredOne(t *testing.T) {
	w := onSQLite(t)
	th := w.start().create(body{"defaultGenerationConfig": body{"mcpServerIds": []string{"office"}, "clientTools": []body{{"name": "write_note"}}}})
	th.answer(th.say(`call write_note {}`), 0, "ok")
	discovered, _ := th.follow("").until("tools_discovered")
	pause := th.say("call " + discovered.Get(`tools.#(remoteName=="write_note").name`).String() + ` {"text":"a"}`)
	expect(t, th.ok("submit-tool-approvals-sync", th.decision(pause, 0, true)), completed, "did write_note a")
}
