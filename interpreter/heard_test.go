package interpreter_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/callflow/callflow/interpreter"
)

const chargeFlow = `
nodes:
  - {id: ask, say: "Ready?", always: thanks}
  - {id: thanks, say: 'Thanks. <break time="1s"/> Café.', next: confirm}
  - {id: confirm, say: "Shall I charge 500 dollars?", always: charge}
  - {id: charge, type: end, say: Charged.}`

const (
	thanksLine  = `Thanks. <break time="1s"/> Café.`
	confirmLine = "Shall I charge 500 dollars?"
)

func TestAHostsTranscriptNeedNotBeTheText(t *testing.T) {
	asked := func() *rig { return startRig(t, chargeFlow).user("go").skip() }
	const heard = "thanks cafe shall I charge five hundred dollars"
	asked().interrupt(heard).want("interrupted "+heard).user("yes").want("user yes", "-> charge (always)", "agent Charged.", "ended agent_hangup", "! hang_up")
	asked().interrupt("thanks cafe").want("interrupted thanks cafe", "cut", "rolled_back thanks")
}

func TestAHostMayGiveALineAndAnOffset(t *testing.T) {
	cutAt := func(line string, offset int) *rig {
		r := startRig(t, chargeFlow).user("go").skip()
		for _, event := range r.events {
			if event.Text == line {
				return r.step(interpreter.Input{Kind: interpreter.InputInterrupted, ID: event.ID, Offset: offset})
			}
		}
		t.Fatalf("%q was not said", line)
		return nil
	}
	cutAt(confirmLine, 7).want("interrupted "+thanksLine+" Shall I", "cut Shall I")
	cutAt(confirmLine, 1000).want("interrupted " + thanksLine + " " + confirmLine)
	cutAt(confirmLine, 0).want("interrupted "+thanksLine, "cut", "rolled_back thanks")
	cutAt("Ready?", 6).want("interrupted", "cut", "cut", "rolled_back ask")
	inside := thanksLine[:len(thanksLine)-len("é.")]
	cutAt(thanksLine, len(inside)+1).want("interrupted "+inside, "cut "+inside, "cut", "rolled_back thanks")

	for _, in := range []interpreter.Input{{ID: 999}, {ID: -1}, {ID: 1, Offset: -1}} {
		in.Kind = interpreter.InputInterrupted
		if _, err := startRig(t, chargeFlow).session.Step(in); err == nil {
			t.Errorf("%+v was taken", in)
		}
	}
}

func (h *liveHost) give(in interpreter.Input) {
	h.Helper()
	if err := h.Send(h.Context(), in); err != nil {
		h.Fatal(err)
	}
}

// nextText reads the updates up to the next piece of text.
func (h *liveHost) nextText() interpreter.Update {
	for {
		update := <-h.Updates()
		if update.Kind == interpreter.UpdateText {
			return update
		}
		h.events = append(h.events, update.Event)
	}
}

func TestAnOffsetIntoALineThatIsStillBeingWritten(t *testing.T) {
	live(t, "nodes: [{id: a, prompt: Count.}]", []string{"One two ", "three ", "four."}, func(h *liveHost) {
		line := h.nextText().ID
		h.after(time.Second, "three ")
		h.give(interpreter.Input{Kind: interpreter.InputInterrupted, ID: line, Offset: len("One two th")})
		h.after(0, "<listen>")
		h.wantSpoken("One two th")
	})
}

// move stops the call, and goes on with what it saved.
func (h *liveHost) move(cancel context.CancelFunc) {
	cancel()
	synctest.Wait()
	saved, err := h.Session().Save()
	if err == nil {
		h.Call, err = interpreter.Resume(h.Context(), h.flow, saved, interpreter.Host{Model: h})
	}
	if err != nil {
		h.Fatal(err)
	}
}

func (h *liveHost) restart() context.CancelFunc {
	ctx, cancel := context.WithCancel(h.Context())
	var err error
	h.Call, err = interpreter.Start(ctx, h.flow, interpreter.Options{}, interpreter.Host{Model: h})
	if err != nil {
		h.Fatal(err)
	}
	return cancel
}

func TestAResumedCallSaysWhatItHadNotGivenOut(t *testing.T) {
	moveBeforeTheQuestion := func(h *liveHost) {
		cancel := h.restart()
		h.after(0, "Ready?¶|<listen>")
		h.send(interpreter.InputUser, "go")
		h.nextText()
		h.move(cancel)
	}
	live(t, chargeFlow, nil, func(h *liveHost) {
		moveBeforeTheQuestion(h)
		h.move(func() {})
		h.after(0, confirmLine+"¶|<listen>")
		h.move(func() {})
		h.after(0, "<listen>")
		h.send(interpreter.InputUser, "yes")
		h.after(0, "Charged.¶|<end agent_hangup>")
	})
	live(t, chargeFlow, nil, func(h *liveHost) { // the caller is faster than the host
		moveBeforeTheQuestion(h)
		h.send(interpreter.InputUser, "hello?")
		h.after(0, confirmLine+"¶|<listen>")
	})
	live(t, "nodes: [{id: a, prompt: Count.}]", []string{"One ", "two ", "three."}, func(h *liveHost) {
		cancel := h.restart()
		h.nextText()
		time.Sleep(time.Minute)
		h.move(cancel)
		h.after(0, "two three.¶|<listen>")
	})
}

func TestAHeldToolRunsOnlyForTheWholeTurn(t *testing.T) {
	live(t, liveBooking, nil, func(h *liveHost) {
		h.after(0, "Which day?¶|<listen>")
		h.HoldTools()
		h.send(interpreter.InputUser, "Tuesday.")
		h.after(time.Minute, "<held>|One moment.¶")
		h.send(interpreter.InputInterrupted, "")
		h.send(interpreter.InputUser, "No, Wednesday.")
		h.after(time.Minute, "<held>|One moment.¶")
		if h.runs.Load() != 0 {
			t.Fatal("a held tool ran")
		}
		h.ReleaseTools()
		h.after(5*time.Second, "Booked.¶|<listen>")
		h.wantSpoken("Which day?|Tuesday. No, Wednesday.|One moment.|ok|Booked.")
		if h.runs.Load() != 1 {
			t.Errorf("the tool ran %d times", h.runs.Load())
		}
	})
}

func TestAnActionThatWasNotStartedIsTakenBack(t *testing.T) {
	const source = `
nodes:
  - {id: a, say: Hello., edges: [{when: last_user_message == "agent", to: b}], else: c}
  - {id: b, type: transfer_call, say: Hold on., transfer_destination: "+14155550123"}
  - {id: c, say: Go on.}`
	for _, read := range []bool{true, false} {
		live(t, source, nil, func(h *liveHost) {
			h.after(0, "Hello.¶|<listen>")
			h.send(interpreter.InputUser, "agent")
			cut := interpreter.Input{Kind: interpreter.InputInterrupted}
			if read {
				h.after(0, `Hold on.¶|<transfer_call {"number":"+14155550123"}>`)
				cut.Unstarted = []int{h.action.ID}
			}
			h.give(cut)
			h.send(interpreter.InputUser, "no")
			h.after(0, "Go on.¶|<listen>")
			h.wantSpoken("Hello.|agent no|Go on.")
		})
	}
}

func TestASavedSessionTakesNoCallBack(t *testing.T) {
	r := atConfirm(t).user("yes").choose("book").skip()
	r.step(interpreter.Input{Kind: interpreter.InputInterrupted, Unstarted: []int{r.session.Pending()[0].ID}}).want("interrupted", "cut")
}
