package threads_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/sim"
)

var locate = body{"agentId": "locate", "variables": body{"name": "Ada", "app_token": "token-4711"}}

func TestScenariosMockClientTools(t *testing.T) { sim.Test(t, "testdata/flows") }

func TestAFlowCallsAClientToolAtAFixedStep(t *testing.T) {
	w := onSQLite(t)
	c := w.start()
	created := c.ok("create-thread", locate)
	expect(t, created, completed, "Hello Ada. Shall I find a shop?")
	th := thread{c, created.Text("thread.threadId")}

	pause := th.say("Yes")
	expect(t, pause, awaitingClient, "One moment.")
	equal(t, pause.Text("pendingClientTools.0.argumentsJson"), `{"accuracy":"high","session":"***"}`)
	expect(t, th.ok("submit-client-tool-results-sync", th.result(pause, 0, body{"isError": true})), completed, "I could not find you.")

	pause = th.say("Again")
	late := th.ok("send-message", th.message("Hello?", nil)).Text("runId")
	done := th.answer(pause, 0, body{"city": "Oslo"})
	expect(t, done, completed, "There is a shop in Oslo.")
	equal(t, done.Text("endedReason"), "agent_hangup")
	equal(t, th.await(late, failed).Text("error.code"), "conversation_ended")
	equal(t, th.state().Text("[node,variables.city,variables.app_token]"), `["found","Oslo","***"]`)
	th.refused("send-message", th.message("Hello?", nil), 409, "conversation_ended", "agent_hangup")
	equal(t, len(w.requests), 0)
}

func TestAThreadKeepsItsFlowVersion(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.start()
		old := c.create(locate)
		c.stop(time.Second)
		path := filepath.Join(w.flows, "locate.yaml")
		must(t, os.WriteFile(path, []byte("nodes: [{id: new, say: Changed.}]"), 0o600))

		c = w.start()
		old = old.at(c)
		expect(t, c.ok("create-thread", locate), completed, "Changed.")
		must(t, os.Remove(path))
		expect(t, old.answer(old.say("Yes"), 0, body{"city": "Oslo"}), completed, "There is a shop in Oslo.")
	})
}

func TestFlowToolsThatDoNotBlockOrCannotRun(t *testing.T) {
	w := onSQLite(t)
	th := w.start().create(body{"agentId": "note", "variables": body{"pass": "hunter22"}})
	expect(t, th.say("person"), completed, "Error: a thread has no phone line for transfer_call", "What shall I note?")

	// With no arguments in the flow, the server is first asked for the tool's schema.
	expect(t, th.say(`call read_note {"text":"a"}`), completed, "What shall I note?")
	equal(t, w.toolCalls(), "read_note a")

	done := th.say("later")
	expect(t, done, completed, "What shall I note?")
	events := th.follow("&afterSequence=" + th.state().Text("lastSequence"))
	close(w.release)
	result, _ := events.until("tool_call_completed")
	equal(t, result.Get("runId").String(), done.Text("runId"))
	equal(t, th.state().Text("variables.late"), "did slow ")
}

func TestSecretsAreInNoFileReplyPromptOrLog(t *testing.T) {
	w := onSQLite(t)
	c := w.start()
	th := c.create(body{"agentId": "note", "variables": body{"pass": "hunter22", "pin": "90210-77"}, "secretVariables": []string{"pin"}})
	seen := th.say("milk").Raw + th.say(`call read_note {}`).Raw + th.state().Raw
	equal(t, w.toolCalls(), "write_note milk hunter22, read_note ")
	for _, m := range w.lastRequest().Messages {
		seen += m.Content
	}
	files, err := filepath.Glob(w.db + "*")
	must(t, err)
	c.stop(time.Second)
	var stored string
	for _, file := range files {
		content, _ := os.ReadFile(file) // the write-ahead log goes away with the server
		stored += string(content)
	}
	equal(t, strings.Contains(stored, th.id) && !strings.Contains(stored, "milk") && !strings.Contains(stored, "What shall"), true)
	for _, secret := range []string{"hunter22", "90210-77"} {
		equal(t, strings.Contains(seen+stored+w.output.String(), secret), false)
	}
}
