package threads_test

import (
	"bufio"
	"context"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/internal/testkit/storetest"
)

const opened = `{"navigated_to":"/profile"}`

var navigated = body{"navigated_to": "/profile"}

func TestRecipeInTheSyncStyle(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		th := w.start().create(nil)
		sent := time.Now()
		pause := th.say(openProfile)
		expect(t, pause, awaitingClient)
		equal(t, pause.Text("clientToolCursor"), "1")
		equal(t, pause.Text("pendingClientTools.#.{id,name,argumentsJson,isClientTool}"),
			`[{"id":"call_0","name":"navigate_to","argumentsJson":{"screen":"/profile"},"isClientTool":true}]`)
		deadline := pause.Get("pendingClientTools.0.clientToolDeadlineAt").Time().Add(-5 * time.Minute)
		if deadline.Before(sent.Add(-time.Second)) || deadline.After(time.Now().Add(time.Second)) {
			t.Errorf("the window opened at %v, and the message was sent at %v", deadline, sent)
		}
		equal(t, th.ok("list-pending-approvals", th.ref(nil)).Text("pendingApprovals"), "[]")

		done := th.answer(pause, 0, navigated)
		equal(t, done.Text("runId"), pause.Text("runId"))
		expect(t, done, completed, opened)
		equal(t, done.Text("messages.0.[role,finishReason]"), `["ROLE_ASSISTANT","stop"]`)
		equal(t, th.state().Text("messages.#.role"), `["ROLE_USER","ROLE_TOOL","ROLE_ASSISTANT"]`)
	})
}

// A stream reads a thread's events.
type stream struct {
	t     testing.TB
	lines *bufio.Scanner
	close func() error
}

func (th thread) follow(query string, header ...string) stream {
	th.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	th.t.Cleanup(cancel)
	response, err := th.Open(ctx, http.MethodGet, "stream-events?conversationKey="+th.id+query, "", header...) //nolint:bodyclose // ends with ctx
	must(th.t, err)
	equal(th.t, response.Header.Get("Content-Type"), "text/event-stream")
	return stream{th.t, bufio.NewScanner(response.Body), response.Body.Close}
}

// until reads up to an event of this type, and returns it with the types of all that it read.
func (s stream) until(last string) (gjson.Result, string) {
	s.t.Helper()
	var types []string
	frame := map[string]string{}
	for s.lines.Scan() {
		field, value, _ := strings.Cut(s.lines.Text(), ": ")
		frame[field] = value
		if field != "data" {
			continue
		}
		validate(s.t, "/components/schemas/Event", value)
		event := gjson.Parse(value)
		equal(s.t, frame["id"]+frame["event"], event.Get("sequence").String()+event.Get("type").String())
		types = append(types, strings.TrimPrefix(frame["event"], "llm."))
		if types[len(types)-1] == last {
			return event, strings.Join(types, " ")
		}
	}
	if last != "" || s.lines.Err() != nil {
		s.t.Fatalf("the stream ended before %q, after %v: %v", last, types, s.lines.Err())
	}
	return gjson.Result{}, strings.Join(types, " ")
}

func TestRecipeInTheAsyncStyle(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		th := w.start().create(nil)
		events := th.follow("")
		sent := th.ok("send-message", th.message(openProfile, nil))
		expect(t, sent, running)
		call, types := events.until("tool_call_started")
		equal(t, types, "run_started message_created tool_call_started")
		equal(t, call.Get("runId").String(), sent.Text("runId"))
		must(t, events.close())

		expect(t, th.ok("submit-client-tool-results", th.ref(body{"clientToolCursor": call.Get("clientToolCursor").Int(), "results": []body{
			{"toolCallId": call.Get("toolCall.id").String(), "resultJson": navigated},
		}})), running)
		end, types := th.follow("&afterSequence=0", "Last-Event-ID", call.Get("sequence").String()).until("run_completed")
		equal(t, types, "run_paused tool_call_completed run_resumed message_created run_completed")
		state := th.await(sent.Text("runId"), completed)
		expect(t, state, completed, openProfile, opened, opened)
		equal(t, state.Text("lastSequence"), end.Get("sequence").String())
	})
}

func TestRecipeWithADroppedConnection(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		th := w.start().create(nil)
		ctx, drop := context.WithCancel(t.Context())
		go func() { <-w.held; drop() }()
		if _, err := th.Post(ctx, "send-message-sync", th.message(openProfile+" slow", nil)); err == nil {
			t.Fatal("the connection was not dropped")
		}
		close(w.release)
		th.await("", awaitingClient)
		pending := th.ok("list-pending-client-tools", th.ref(nil))
		equal(t, pending.Text("pendingClientTools.#.name"), `["navigate_to"]`)
		equal(t, th.answer(pending, 0, navigated).Text("status"), completed)
		equal(t, th.state().Text(`messages.#(role=="ROLE_USER")#|#`), "1")
	})
}

func TestAWaitThatRunsOutLeavesTheRunGoing(t *testing.T) {
	w := onSQLite(t)
	th := w.start().create(nil)
	expect(t, th.ok("send-message-sync", th.message("slow", body{"waitSeconds": 0.02})), running)
	close(w.release)
	expect(t, th.await("", completed), completed, "slow", "You said: slow")
}

func TestReplicasShareEverything(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.New(t, "postgres"))
	one, other := w.start(), w.start()
	th := one.create(nil)
	events := th.at(other).follow("")
	pause := th.say(openProfile)
	events.until("run_paused")
	expect(t, th.at(other).answer(pause, 0, navigated), completed, opened)

	th.ok("send-message", th.message("slow", nil))
	<-w.held
	expect(t, other.ok("cancel-run", th.ref(nil)), cancelled)
	<-w.abandoned
	events.until("run_cancelled")
	th.ok("delete-thread", th.ref(nil))
	events.until("")
}

func TestALongLogIsStreamedAndPagedWhole(t *testing.T) {
	th := onSQLite(t).start().create(nil)
	var want []string
	for i := range 30 {
		th.say(strconv.Itoa(i))
		want = append(want, strconv.Itoa(i), "You said: "+strconv.Itoa(i))
	}
	events := th.follow("&afterSequence=4")
	for i := 2; i <= 30; i++ {
		end, _ := events.until("run_completed")
		equal(t, end.Get("sequence").Int(), int64(4*i))
	}
	var got []string
	for more, before := true, int64(0); more; {
		page := th.ok("conversation-state", th.ref(body{"pageSize": 20, "beforeSequence": before}))
		got = append(page.Texts("messages.#.content.0.content"), got...)
		more = page.Get("hasMore").Bool()
		before = page.Get("messages.0.sequence").Int()
	}
	equal(t, strings.Join(got, ","), strings.Join(want, ","))
}
