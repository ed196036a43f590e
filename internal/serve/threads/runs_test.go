package threads_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// busy returns a thread whose run waits for the model.
func busy(w *world, policy string) (th thread, run string) {
	th = w.start().create(body{"settings": body{"interruptPolicy": "INTERRUPT_POLICY_" + policy}})
	run = th.ok("send-message", th.message("slow", nil)).Text("runId")
	<-w.held
	return th, run
}

func TestPolicyQueue(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		th, first := busy(w, "QUEUE")
		var runs []string
		for _, text := range []string{"second", "withdrawn", "third"} {
			reply := th.ok("send-message", th.message(text, nil))
			expect(t, reply, queued)
			runs = append(runs, reply.Text("runId"))
		}
		equal(t, fmt.Sprint(th.state().Texts("queuedRunIds")), fmt.Sprint(runs))
		expect(t, th.ok("cancel-run", th.ref(body{"runId": runs[1]})), cancelled)
		close(w.release)
		expect(t, th.say("fourth"), completed, "You said: fourth")
		expect(t, th.await(first, completed), completed, "slow", "You said: slow")
		expect(t, th.await(runs[1], cancelled), cancelled)
		expect(t, th.state(), completed, "slow", "You said: slow", "second", "You said: second", "third", "You said: third", "fourth", "You said: fourth")
	})
}

func TestPolicyCancel(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		th, first := busy(w, "CANCEL")
		expect(t, th.say("I mean fast"), completed, "You said: slow I mean fast")
		<-w.abandoned
		expect(t, th.await(first, cancelled), cancelled, "slow")
	})
}

func TestPoliciesRejectAndIgnore(t *testing.T) {
	w := onSQLite(t)
	th, first := busy(w, "REJECT")
	th.refused("send-message-sync", th.message("second", nil), 409, "run_active", first)
	ignored := th.message("third", body{"interruptPolicy": "INTERRUPT_POLICY_IGNORE", "idempotencyKey": "k"})
	equal(t, th.ok("send-message-sync", ignored).Raw, `{"runId":"`+first+`","status":"`+running+`","ignored":true}`+"\n")
	close(w.release)
	th.await(first, completed)
	equal(t, th.ok("send-message-sync", ignored).Get("ignored").Bool(), true)
	expect(t, th.state(), completed, "slow", "You said: slow")
}

func TestTheQueueHasALimit(t *testing.T) {
	th, _ := busy(onSQLite(t), "QUEUE")
	for range 32 {
		th.ok("send-message", th.message("more", nil))
	}
	th.refused("send-message", th.message("more", nil), 429, "queue_full", "32")
}

func TestCancellingAPausedRun(t *testing.T) {
	w := onSQLite(t)
	th := w.start().createWithOffice(nil)
	pause := th.say(openProfile + `; write_note {"text":"a"}`)
	expect(t, th.ok("cancel-run", th.ref(nil)), cancelled)
	expect(t, th.ok("cancel-run", th.ref(body{"runId": pause.Text("runId")})), cancelled)
	th.refused("cancel-run", th.ref(body{"runId": "other"}), 404, "run_not_found", "")
	th.refused("submit-client-tool-results", th.result(pause, 0, body{"resultJson": 1}), 410, "run_cancelled", "")
	th.refused("submit-tool-approvals", th.decision(pause, 0, true), 410, "run_cancelled", "")
	equal(t, len(w.requests), 1)
	equal(t, th.say("stop").Text("status"), completed)
	equal(t, th.state().Text(`messages.#(role=="ROLE_TOOL")#.content.0.content`),
		`["Error: the run was cancelled before the client answered; the outcome is unknown, and the action may have happened",`+
			`"Error: the run was cancelled, so the tool was not called"]`)
	equal(t, w.toolCalls(), "")
}

func TestCancellingLetsARunningToolFinish(t *testing.T) {
	w := onSQLite(t)
	th := w.start().createWithOffice(nil)
	first := th.ok("send-message", th.message(`call slow {"text":"a"}`, nil)).Text("runId")
	<-w.held
	expect(t, th.ok("cancel-run", th.ref(nil)), cancelled)
	second := th.ok("send-message", th.message("stop", nil)).Text("runId")
	close(w.release)
	th.await(second, completed)
	expect(t, th.await(first, cancelled), cancelled, `call slow {"text":"a"}`, "did slow a")
	equal(t, w.toolCalls(), "slow a")
}

func TestAnIdempotencyKeyMakesAResendHarmless(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.start()
		replies := make([]string, 8)
		var senders sync.WaitGroup
		for i := range replies {
			senders.Go(func() {
				th := c.create(body{"idempotencyKey": "t"})
				replies[i] = th.id + th.ok("send-message-sync", th.message("hi", nil), "Idempotency-Key", "m").Raw
			})
		}
		senders.Wait()
		equal(t, len(slices.Compact(replies)), 1)
		th := c.create(body{"idempotencyKey": "t"})
		expect(t, th.state(), completed, "hi", "You said: hi")
		th.refused("send-message", th.message("other", body{"idempotencyKey": "m"}), 409, "idempotency_key_reused", "")
		th.refused("create-thread", body{"idempotencyKey": "t"}, 409, "idempotency_key_reused", "")
		c.User = "other"
		if c.create(body{"idempotencyKey": "t"}).id == th.id {
			t.Error("two users with one idempotency key share a thread")
		}
	})
}

func TestConcurrentMessagesEachGetTheirReply(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		th := w.start().create(nil)
		var senders sync.WaitGroup
		for i := range 16 {
			senders.Go(func() { expect(t, th.say(fmt.Sprint(i)), completed, fmt.Sprint("You said: ", i)) })
		}
		senders.Wait()
		equal(t, th.state().Text("messages.#"), "32")
	})
}

func TestAFailedModelFailsOnlyItsRun(t *testing.T) {
	w := onSQLite(t)
	th := w.start().create(nil)
	reply := th.say("fail")
	equal(t, reply.Text("[status,error.code,messages.0.finishReason]"), `["`+failed+`","model_failed","error"]`)
	expect(t, th.say("again"), completed, "You said: again")
	equal(t, th.await(reply.Text("runId"), failed).Text("error.message"), "unexpected EOF")

	th.stop(time.Second)
	w.model = nil
	equal(t, strings.Contains(th.at(w.start()).say("hi").Text("error.message"), "--model"), true)
}

func TestAReplyThatRanOutOfTokensSaysSo(t *testing.T) {
	w := onSQLite(t)
	th := w.start().create(nil)
	equal(t, th.say("ramble").Text("[status,messages.0.finishReason]"), `["`+completed+`","length"]`)
	equal(t, th.say("hi").Text("messages.0.finishReason"), "stop")
	equal(t, w.lastRequest().Patient, true)
}

func TestAShutdownAsksAgainButNeverCallsAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.start()
		asking := c.create(nil)
		calling := c.createWithOffice(nil)
		paused := c.create(nil)
		pause := paused.say(openProfile)
		events := paused.follow("")
		asking.ok("send-message", asking.message("slow", nil))
		calling.ok("send-message", calling.message(`call slow {"text":"a"}`, nil))
		<-w.held
		<-w.held
		c.stop(10 * time.Millisecond)
		for events.lines.Scan() { // it ends, and does not hold the server up
		}
		close(w.release)

		c = w.start()
		expect(t, asking.at(c).await("", completed), completed, "slow", "You said: slow")
		equal(t, calling.at(c).await("", completed).Text("messages.1.content.0.content"),
			"Error: the server stopped while the tool was running; the outcome is unknown, and the call was not repeated")
		equal(t, w.toolCalls(), "slow a")
		expect(t, paused.at(c).answer(pause, 0, navigated), completed, opened)
	})
}
