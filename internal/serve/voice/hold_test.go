package voice_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/serve/voice"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/record"
)

const (
	confirm     = "<confirm>"
	correction  = "Tuesday. No wait, Wednesday."
	bookedLater = "One moment. Booked " + correction + ". More?"
	bookLater   = `book{"day":"` + correction + `"}`
)

func (r *rig) liveKitCaller(extra object) *caller {
	c := &caller{rig: r, platform: &chat{rig: r, extra: extra, userAgent: "LiveKit Agents/1.8.9 (python 3.11.7)"}}
	return c.resend()
}

func (r *rig) liveKit(extra object) *caller { return r.liveKitCaller(extra).want(greeting) }

func TestLiveKitsEarlyRequestRunsNoTool(t *testing.T) {
	background := strings.Replace(booking, "next: done", "next: done\n    wait_for_result: false", 1)
	for _, extra := range []object{nil, {"metadata": object{"call_id": "c1"}}} {
		dir := t.TempDir()
		serve(t, booking, voice.Options{RecordDir: dir}, func(r *rig) {
			c := r.liveKit(extra).say("Tuesday.").want(confirm).resend().want(confirm)
			r.pass(time.Minute)
			c.reword(correction).want(confirm)
			r.wantRuns()
			c.toolGave("Unknown function: confirm_turn").now("One moment.…").want(bookedLater).resend().want(bookedLater)
			c.say("person").want("Putting you through." + transfer).toolGave("busy").want(nobody)
			r.wantRuns(bookLater)
			if strings.Contains(r.logged(), "not started") {
				t.Errorf("a call that was taken back is logged as a failure:\n%s", r.logged())
			}
		})
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		loaded, err := record.Load(files[0])
		testkit.Must(t, err)
		result, err := loaded.Replay(nil)
		if err != nil || result.Divergence != nil {
			t.Errorf("the record does not replay: %v, %v", err, result.Divergence)
		}
		serve(t, background, voice.Options{}, func(r *rig) {
			r.liveKit(extra).say("Tuesday.").want(confirm).reword(correction).want(confirm).toolGave("ok").want("One moment. Booked {{day}}. More?")
			r.wantRuns(bookLater)
		})
	}
}

func TestAnEarlyRequestThatLacksTheInterruptedReply(t *testing.T) {
	const source = `
nodes:
  - {id: ask, say: "` + greeting + `", edges: [{when: last_user_message == "Monday", to: offer}], else: other}
  - {id: offer, say: "Monday is free. Book it?", always: booked}
  - {id: other, say: "Monday is full. Cancel your account?", always: cancelled}
  - {id: booked, say: Booked.}
  - {id: cancelled, say: Cancelled.}`
	serve(t, source, voice.Options{}, func(r *rig) {
		askEarly := func(id string) *caller {
			return r.liveKit(object{"metadata": object{"call_id": id}}).say("Monday").want("Monday is free. Book it?").cutIn("", "yes").want(confirm)
		}
		partlyHeard := askEarly("c1")
		partlyHeard.transcript = partlyHeard.transcript[:2]
		partlyHeard.cutIn("Monday is free. Book", "yes").want("Booked.")

		askEarly("c2").toolGave("ok").want("Monday is full. Cancel your account?") // it really was unheard
	})
}

func TestATurnThatIsNeverConfirmedRunsNoTool(t *testing.T) {
	serve(t, booking, voice.Options{}, func(r *rig) {
		c := r.liveKit(object{"metadata": object{"call_id": "c1"}}).say("Tuesday.").want(confirm)
		c.transcript = c.transcript[:1] // the client drops the turn
		c.resend().want("")
		r.pass(time.Hour)
		r.wantRuns()
		r.wantLogged("not started, as the call ended first")
	})
}

func TestWordsBeforeAConfirmationStayHeard(t *testing.T) {
	serve(t, `
mcps: [{id: desk, url: "https://desk.example.com/mcp"}]
nodes:
  - {id: ask, say: "`+greeting+`", always: chat}
  - {id: chat, prompt: Chat., next: book}
  - {id: book, type: mcp, mcp_id: desk, mcp_tool_name: book, arguments: {}, next: done}
  - {id: done, say: "Booked. More?", always: bye}
  - {id: bye, type: end, say: Bye.}`, voice.Options{}, func(r *rig) {
		r.liveKit(nil).say("Monday").want("Let us talk."+confirm).toolGave("ok").want("Booked. More?").cutIn("Booked.", "no").want("Bye.<end>")
		r.wantRuns("book{}")
	})
}

func TestAClientThatRunsNoToolsIsNotAskedToConfirm(t *testing.T) {
	serve(t, booking, voice.Options{}, func(r *rig) { r.liveKit(object{"tool_choice": "none"}).say("Monday").want(booked) })
}

func TestRetellsTurnTakingIsWaitedFor(t *testing.T) {
	takeTurn := func(c *caller, who string) {
		c.platform.(*retell).send(object{"interaction_type": "update_only", "transcript": c.transcript, "turntaking": who})
	}
	for name, talk := range map[string]func(*caller){
		"until it comes": func(c *caller) {
			c.reword(correction).want("One moment.…").wantRuns()
			takeTurn(c, "agent_turn")
			c.pass(tick)
			c.now(bookedLater)
		},
		"but not for ever": func(c *caller) { c.reword(correction).want("One moment.…").pass(time.Second); c.want(bookedLater) },
		"and longer if the caller goes on": func(c *caller) {
			takeTurn(c, "user_turn")
			c.pass(10 * time.Second)
			c.reword(correction).pass(2 * time.Second)
			c.want(bookedLater)
		},
	} {
		t.Run(name, func(t *testing.T) {
			serve(t, booking, voice.Options{TurnWait: 2 * time.Second}, func(r *rig) {
				talk(r.call(protocols[0], "c1").want(greeting).say("Tuesday.").want("One moment.…"))
				r.wantRuns(bookLater)
			})
		})
	}
	serve(t, booking, voice.Options{TurnWait: 2 * time.Second}, func(r *rig) { // a filler that was heard has the same meaning
		r.call(protocols[0], "c1").want(greeting).say("Monday").cutIn("One", "at noon").want("Booked Monday. More?")
		r.wantRuns(bookMonday)
	})
}
