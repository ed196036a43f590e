package threads_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
)

const unknownAfterExpiry = "Error: the client did not answer in time; the outcome is unknown, and the action may have happened"

func TestBatchesAndPartialResults(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		th := w.start().create(nil)
		first := th.say(openProfile + `; vibrate {} then vibrate {"again":true}`)
		equal(t, first.Text("pendingClientTools.#.name"), `["navigate_to","vibrate"]`)

		rest := th.ok("submit-client-tool-results-sync", th.result(first, 1, body{"error": "no motor"}))
		expect(t, rest, awaitingClient)
		equal(t, rest.Text("[clientToolCursor,pendingClientTools.#.name]"), `[1,["navigate_to"]]`)

		second := th.answer(rest, 0, "plain text")
		equal(t, second.Text("[runId,clientToolCursor]"), fmt.Sprintf(`[%q,2]`, first.Text("runId")))
		if id := second.Text("pendingClientTools.0.id"); strings.Contains(first.Raw, id) {
			t.Errorf("the id %s, which the model used twice, was passed on twice", id)
		}
		expect(t, th.answer(second, 0, json.RawMessage(`12345678901234567890`)), completed, "plain text | Error: no motor | 12345678901234567890")
		equal(t, th.say(openProfile).Text("clientToolCursor"), "3")
	})
}

func TestBadResultsChangeNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		th := w.start().create(nil)
		old := th.say(openProfile)
		th.answer(old, 0, navigated)
		pause := th.say(openProfile + "; vibrate {}")
		before := th.state().Raw
		id := pause.Text("pendingClientTools.0.id")
		good := body{"toolCallId": id, "resultJson": 1}
		for _, bad := range []struct {
			cursor      int
			results     []body
			status      int
			code, words string
		}{
			{1, []body{good}, 409, "stale_cursor", "is 1, but the batch has 2"},
			{3, []body{good}, 409, "stale_cursor", "is 3"},
			{2, []body{good, {"toolCallId": "call_x", "resultJson": 1}}, 400, "unknown_tool_call", "call_x"},
			{2, []body{good, good}, 400, "duplicate_tool_call", id},
			{2, []body{with(good, body{"toolName": "vibrate"})}, 400, "wrong_tool_name", "navigate_to"},
			{2, []body{{"toolCallId": id}}, 400, "invalid_request", "resultJson or error"},
			{2, []body{{"resultJson": 1}}, 400, "invalid_request", "toolCallId"},
			{2, []body{}, 400, "invalid_request", "from 1 to"},
			{1, []body{{"toolCallId": "call_0", "resultJson": "other"}}, 409, "already_answered", "call_0"},
			{2, []body{with(good, body{"resultJson": strings.Repeat("x", 1<<20)})}, 413, "body_too_large", "1048576"},
		} {
			th.refused("submit-client-tool-results-sync", th.ref(body{"clientToolCursor": bad.cursor, "results": bad.results}), bad.status, bad.code, bad.words)
		}
		th.refused("submit-tool-approvals", th.ref(body{"decisions": []body{{"toolCallId": id, "approved": true}}}), 400, "unknown_tool_call", id)
		equal(t, th.state().Raw, before)
	})
}

func TestARepeatedSubmitDoesNoWorkTwice(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		th := w.start().create(nil)
		pause := th.say(openProfile)
		replies := make([]string, 8)
		var senders sync.WaitGroup
		for i := range replies {
			senders.Go(func() { replies[i] = th.answer(pause, 0, json.RawMessage(`{"a":1,"b":2}`)).Raw })
		}
		senders.Wait()
		equal(t, len(w.requests), 2)
		th.say("a later turn")
		late := th.answer(pause, 0, json.RawMessage(`{"b":2,"a":1}`))
		expect(t, late, completed, `{"a":1,"b":2}`)
		for _, reply := range replies {
			equal(t, reply, late.Raw)
		}
	})
}

func TestExpirySaysThatTheOutcomeIsUnknown(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		th := w.start().create(body{"settings": body{"clientToolTimeoutSeconds": 0.2}})
		events := th.follow("")
		th.ok("send-message", th.message(openProfile, nil))
		events.until("run_completed") // no request touches the thread, so its job did this
		th.refused("submit-client-tool-results", th.ref(body{"clientToolCursor": 1, "results": []body{{"toolCallId": "call_0", "resultJson": 1}}}),
			410, "tool_call_expired", "unknown")
		expect(t, th.state(), completed, openProfile, unknownAfterExpiry, unknownAfterExpiry)
	})
}

func TestArgumentsThatBreakTheSchemaNeverReachTheClient(t *testing.T) {
	th := onSQLite(t).start().create(nil)
	expect(t, th.say(`call navigate_to {"screen":[5]}`), completed, "Error: invalid arguments: screen: got array, want string")
	expect(t, th.say(`call launch {}`), completed, "Error: no function of this name is on offer")
}

func TestGenerationConfigByDefaultAndPerTurn(t *testing.T) {
	w := onSQLite(t)
	th := w.start().create(body{"variables": body{"name": "Ada", "zip": json.RawMessage("1.10")}})
	offered := func(override body) (names string) {
		th.ok("send-message-sync", th.message("hi", body{"overrideGenerationConfig": override}))
		for _, function := range w.lastRequest().Functions {
			names += function.Name + " "
		}
		return names
	}
	equal(t, offered(body{"clientTools": []body{{"name": "share"}}, "temperature": 0, "model": "small"}), "share ")
	equal(t, fmt.Sprint(w.lastRequest().Model, *w.lastRequest().Temperature), "small0")
	equal(t, w.lastRequest().Pinned, true)
	equal(t, offered(body{"clientTools": []body{}}), "")
	equal(t, offered(body{}), "navigate_to vibrate ")
	equal(t, w.lastRequest().Model, "")
	equal(t, w.lastRequest().Pinned, false)

	th.ok("update-settings", th.ref(body{"defaultGenerationConfig": body{"systemPrompt": "Serve {{name}} {{zip}}."}, "variables": body{"name": "{{zip}}"}}))
	equal(t, offered(body{}), "navigate_to vibrate ")
	equal(t, strings.Contains(w.lastRequest().Messages[0].Content, "Serve {{zip}} 1.10."), true)
	th.ok("update-settings", th.ref(body{"defaultGenerationConfig": body{"clientTools": []body{}}}))
	equal(t, offered(body{}), "")
}

func TestBrokenToolsAreRefusedEverywhere(t *testing.T) {
	th := onSQLite(t).start().create(nil)
	before := th.state().Raw
	for words, tools := range map[string][]body{
		"not a valid schema":   {{"name": "a", "parametersJsonSchema": body{"type": "objekt"}}},
		"schema: failing load": {{"name": "a", "parametersJsonSchema": body{"$ref": "missing.json"}}},
		`"type": "object"`:     {{"name": "a", "parametersJsonSchema": body{"type": "string"}}},
		"must be a schema":     {{"name": "a", "parametersJsonSchema": "{}"}},
		"[1]: the name":        {{"name": "a"}, {"name": "a"}},
		"letters, digits":      {{"name": "open profile"}},
		`must be "client"`:     {{"name": "a", "serverId": "office"}},
	} {
		config := body{"clientTools": tools}
		th.refused("create-thread", body{"defaultGenerationConfig": config}, 400, "invalid_client_tool", words)
		th.refused("update-settings", th.ref(body{"defaultGenerationConfig": config}), 400, "invalid_client_tool", words)
		th.refused("send-message", th.message("hi", body{"overrideGenerationConfig": config}), 400, "invalid_client_tool", words)
	}
	equal(t, th.state().Raw, before)
	equal(t, th.ok("list-threads", "").Text("threads.#"), "1")
}
