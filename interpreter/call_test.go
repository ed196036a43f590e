package interpreter_test

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const liveBooking = `
mcps: [{id: desk, url: "https://desk.example.com/mcp"}]
nodes:
  - {id: ask, say: "Which day?", always: book}
  - {id: book, type: mcp, say: One moment., mcp_id: desk, mcp_tool_name: book, arguments: {day: "{{last_user_message}}"}, next: done, on_error: sorry}
  - {id: done, say: Booked., always: bye}
  - {id: sorry, type: end, say: "{{tool_error}}"}
  - {id: bye, type: end, say: Goodbye.}
`

// A liveHost is a model that streams its pieces a second apart, and tools that
// take five seconds. Each test runs in a bubble, which also fails on a goroutine
// that is left over.
type liveHost struct {
	*testing.T
	*interpreter.Call
	flow                    *flow.Flow
	pieces                  []string
	runs, cancelled, closed atomic.Int32
	warmed                  []nodes.Endpoint
	events                  []interpreter.Event
	action                  interpreter.Update
	turnSeenByTool          any
}

type turnKey struct{}

func (h *liveHost) Complete(ctx context.Context, _ *nodes.ModelRequest, onText func(string)) (reply nodes.ModelReply, err error) {
	for _, piece := range h.pieces {
		onText(piece)
		reply.Text += piece
		if !h.sleep(ctx, time.Second) {
			return reply, ctx.Err()
		}
	}
	return reply, nil
}

func (h *liveHost) sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		h.cancelled.Add(1)
		return false
	}
}

func (h *liveHost) Open(warm []nodes.Endpoint) nodes.Tools { h.warmed = warm; return liveTools{h} }

type liveTools struct{ h *liveHost }

func (t liveTools) Close() { t.h.closed.Add(1) }

func (t liveTools) Call(ctx context.Context, _ *nodes.ToolCall) nodes.ToolResult {
	t.h.runs.Add(1)
	t.h.turnSeenByTool = ctx.Value(turnKey{})
	if !t.h.sleep(ctx, 5*time.Second) {
		return nodes.ToolResult{Failure: "cancelled"}
	}
	return nodes.ToolResult{Text: "ok"}
}

func live(t *testing.T, source string, pieces []string, test func(*liveHost)) {
	t.Helper()
	f, err := flow.Parse("flow.yaml", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		h := &liveHost{T: t, flow: f, pieces: pieces}
		options := interpreter.Options{Variables: map[string]string{"api_key": "abca", "token": "abcab-99"}}
		h.Call, err = interpreter.Start(t.Context(), f, options, interpreter.Host{Model: h, Tools: h})
		if err != nil {
			t.Fatal(err)
		}
		test(h)
	})
}

// after lets time pass, and checks the updates that have come out by then.
func (h *liveHost) after(d time.Duration, want string) {
	h.Helper()
	time.Sleep(d)
	var got []string
	for more := true; more; {
		synctest.Wait()
		select {
		case update, open := <-h.Updates():
			more = open
			switch {
			case !open:
				got = append(got, "<closed>")
			case update.Kind == interpreter.UpdateEvent:
				h.events = append(h.events, update.Event)
			case update.Kind == interpreter.UpdateText && update.Last:
				got = append(got, update.Text+"¶")
			case update.Kind == interpreter.UpdateText:
				got = append(got, update.Text)
			case update.Kind == interpreter.UpdateAction:
				h.action = update
				got = append(got, fmt.Sprintf("<%s %s>", update.Action.Kind, update.Action.Arguments))
			default:
				got = append(got, "<"+strings.TrimSpace(string(update.Kind)+" "+update.Text)+">")
			}
		default:
			more = false
		}
	}
	if joined := strings.Join(got, "|"); joined != want {
		h.Fatalf("updates are %q, want %q", joined, want)
	}
}

func (h *liveHost) send(kind interpreter.InputKind, text string) {
	h.Helper()
	turn, cancel := context.WithCancel(context.WithValue(h.Context(), turnKey{}, text))
	defer cancel() // the end of a turn's context must cancel nothing
	if err := h.Send(turn, interpreter.Input{Kind: kind, Text: text}); err != nil {
		h.Fatal(err)
	}
}

func (h *liveHost) wantSpoken(want string) {
	h.Helper()
	var lines []string
	for _, entry := range interpreter.Transcript(h.flow, h.events) {
		if entry.Content != "" {
			lines = append(lines, entry.Content)
		}
	}
	if got := strings.Join(lines, "|"); got != want {
		h.Errorf("the transcript is %q, want %q", got, want)
	}
}

func TestCallStartsAToolWithItsFillerAndNeverRepeatsIt(t *testing.T) {
	live(t, liveBooking, nil, func(h *liveHost) {
		if len(h.warmed) != 1 {
			t.Errorf("servers warmed at the start: %v", h.warmed)
		}
		h.after(0, "Which day?¶|<listen>")
		h.send(interpreter.InputUser, "Monday")
		h.after(0, "One moment.¶")
		if h.runs.Load() != 1 || h.turnSeenByTool != "Monday" {
			t.Errorf("with the filler, %d tools had started, in turn %v", h.runs.Load(), h.turnSeenByTool)
		}
		h.send(interpreter.InputInterrupted, "One")
		h.after(time.Minute, "") // the result lands while the caller speaks
		h.send(interpreter.InputUser, "at noon")
		h.after(0, "Booked.¶|<listen>")
		h.wantSpoken("Which day?|Monday|One|ok|at noon|Booked.")
		if h.runs.Load() != 1 || h.cancelled.Load() != 0 {
			t.Errorf("%d runs, %d cancelled", h.runs.Load(), h.cancelled.Load())
		}
	})
}

func TestCallStreamsAndStopsAtAnInterruption(t *testing.T) {
	live(t, "nodes: [{id: a, prompt: Greet.}]", []string{"\n Hello", " there", " friend."}, func(h *liveHost) {
		h.after(0, "Hello")
		time.Sleep(1500 * time.Millisecond) // " there" has come, and is not read
		h.send(interpreter.InputInterrupted, "Hello")
		h.after(time.Minute, "<listen>")
		if h.cancelled.Load() != 1 {
			t.Error("the model request was not cancelled")
		}
		h.send(interpreter.InputUser, "Hi")
		h.after(3*time.Second, "Hello| there| friend.|¶|<listen>")
		h.wantSpoken("Hello|Hi|Hello there friend.")
	})
}

func TestCallMasksASecretHoweverItIsSplit(t *testing.T) {
	const said, want = "It is abcab-99, or abca, not abc", "It is ***, or ***, not abc"
	for size := 1; size <= len(said); size++ {
		var pieces []string
		for rest := said; rest != ""; rest = rest[min(size, len(rest)):] {
			pieces = append(pieces, rest[:min(size, len(rest))])
		}
		live(t, "nodes: [{id: a, prompt: Greet.}]", pieces, func(h *liveHost) {
			got := ""
			for update := range h.Updates() {
				got += update.Text
				if update.Last {
					break
				}
			}
			if got != want {
				t.Errorf("in pieces of %d the agent said %q", size, got)
			}
		})
	}
}

func TestCallCountsSilenceFromTheEndOfSpeech(t *testing.T) {
	live(t, "end_call_after_silence_ms: 30000\nnodes: [{id: a, say: Hello.}]", []string{"Still there?"}, func(h *liveHost) {
		h.Quiet() // too early: the line has not been read yet
		h.after(time.Minute, "Hello.¶|<listen>")
		h.Quiet()
		h.after(9*time.Second, "")
		h.send(interpreter.InputVariables, "")
		h.after(time.Second, "Still there?")
		h.after(time.Second, "¶|<listen>")
		h.Quiet()
		h.after(19*time.Second, "")
		h.after(time.Second, "<end inactivity>")
	})
}

func TestCallGoesOnAfterANoise(t *testing.T) {
	live(t, liveBooking, nil, func(h *liveHost) {
		h.send(interpreter.InputInterrupted, "")
		h.after(time.Minute, "")
		h.Quiet()
		h.after(2*time.Second, "Which day?¶|<listen>")
	})
}

func TestCallEndsAtItsDurationWhileTheCallerSpeaks(t *testing.T) {
	live(t, "max_call_duration_ms: 60000\nnodes: [{id: a, say: Hello.}]", nil, func(h *liveHost) {
		h.send(interpreter.InputSpeaking, "")
		h.after(59*time.Second, "Hello.¶|<listen>")
		h.after(time.Second, "<end max_duration_reached>")
	})
}

func TestCallTimesOutTheKeypad(t *testing.T) {
	live(t, "user_dtmf_options: {timeout_ms: 2000}\nnodes: [{id: a, say: 'PIN?', always: b}, {id: b, say: 'Got {{last_user_message}}'}]", nil, func(h *liveHost) {
		h.after(0, "PIN?¶|<listen>")
		for _, key := range "123" {
			h.send(interpreter.InputKeypad, string(key))
			h.after(1500*time.Millisecond, "<listen>")
		}
		h.after(500*time.Millisecond, "Got 123¶|<listen>")
	})
}

func TestCallTakesBackAnUnheardGoodbye(t *testing.T) {
	live(t, `nodes: [{id: a, say: "More?", edges: [{when: last_user_message == "no", to: bye}], else: b}, {id: b, say: Go on.}, {id: bye, type: end, say: Bye.}]`, nil, func(h *liveHost) {
		h.after(0, "More?¶|<listen>")
		h.send(interpreter.InputUser, "no")
		h.after(0, "Bye.¶|<end agent_hangup>")
		h.send(interpreter.InputInterrupted, "")
		h.send(interpreter.InputUser, "wait")
		h.after(0, "Go on.¶|<listen>")
	})
}

func TestCallHandsLineActionsToTheHost(t *testing.T) {
	const source = `nodes: [{id: a, type: transfer_call, say: Hold on., transfer_destination: {type: predefined, number: "+14155550123"}}]`
	const transfer = `Hold on.¶|<transfer_call {"number":"+14155550123"}>`
	live(t, source, nil, func(h *liveHost) {
		h.after(0, transfer)
		h.send(interpreter.InputInterrupted, "Hold")
		if err := h.Send(h.Context(), interpreter.Input{Kind: interpreter.InputTool, ID: h.action.ID}); err != nil {
			t.Fatal(err)
		}
		h.after(0, "<end call_transfer>")
	})
	live(t, source, nil, func(h *liveHost) {
		h.after(0, transfer)
		h.send(interpreter.InputHangUp, "")
		h.after(0, "<end user_hangup>|<closed>")
		h.wantSpoken("Hold on.|Error: the call ended before the outcome was known")
	})
}

func TestCallLetsAToolFinishAfterAHangUp(t *testing.T) {
	live(t, liveBooking, nil, func(h *liveHost) {
		h.send(interpreter.InputUser, "Monday")
		start := time.Now()
		var closers sync.WaitGroup
		for range 3 {
			closers.Go(h.Close)
		}
		closers.Wait()
		if time.Since(start) != 5*time.Second || h.cancelled.Load() != 0 || h.closed.Load() != 1 {
			t.Errorf("closing took %v, cancelled %d tools and closed them %d times", time.Since(start), h.cancelled.Load(), h.closed.Load())
		}
		if err := h.Send(h.Context(), interpreter.Input{Kind: interpreter.InputUser}); !errors.Is(err, interpreter.ErrEnded) || h.Session().Ended() != "user_hangup" {
			t.Errorf("after the end, Send gave %v and the reason is %q", err, h.Session().Ended())
		}
	})
}

func TestCallStopsWithItsContextAndResumes(t *testing.T) {
	live(t, liveBooking, nil, func(h *liveHost) {
		ctx, cancel := context.WithCancel(h.Context())
		resume := func(ctx context.Context) {
			saved, err := h.Session().Save()
			if err == nil {
				h.Call, err = interpreter.Resume(ctx, h.flow, saved, interpreter.Host{Tools: h})
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		resume(ctx)
		h.after(0, "Which day?¶|<listen>")
		h.send(interpreter.InputUser, "Monday")
		cancel()
		synctest.Wait()
		h.after(0, "<closed>")
		resume(h.Context())
		h.after(0, "One moment.¶|Error: MCP call failed: the call was resumed before the result came, so the outcome is unknown¶|<end agent_hangup>")
		if h.runs.Load() != 1 || h.cancelled.Load() != 1 {
			t.Errorf("%d runs, %d cancelled", h.runs.Load(), h.cancelled.Load())
		}
	})
}

func TestCallAsksTheModelAgainWhenResumed(t *testing.T) {
	live(t, "nodes: [{id: a, prompt: Greet.}]", []string{"Hello."}, func(h *liveHost) {
		saved, err := h.Session().Save()
		if err == nil {
			h.Call, err = interpreter.Resume(h.Context(), h.flow, saved, interpreter.Host{Model: h})
		}
		if err != nil {
			t.Fatal(err)
		}
		h.after(time.Second, "Hello.|¶|<listen>")
	})
}

func TestCallEntersANodeOnceUnderOverlappingInputs(t *testing.T) {
	live(t, liveBooking, nil, func(h *liveHost) {
		h.after(0, "Which day?¶|<listen>")
		var callers sync.WaitGroup
		for range 50 {
			callers.Go(func() {
				h.Quiet()
				if err := h.Send(h.Context(), interpreter.Input{Kind: interpreter.InputUser, Text: "Monday"}); err != nil || h.Session().Node() != "book" {
					t.Errorf("Send gave %v at node %s", err, h.Session().Node())
				}
			})
		}
		callers.Wait()
		h.after(5*time.Second, "One moment.¶|Booked.¶|<listen>")
		if h.runs.Load() != 1 {
			t.Errorf("the tool ran %d times", h.runs.Load())
		}
	})
}

// A handClock moves only when it is told to.
type handClock struct {
	now  time.Time
	wait time.Duration
	fire func()
}

func (c *handClock) Now() time.Time { return c.now }

func (c *handClock) AfterFunc(d time.Duration, f func()) func() {
	c.wait, c.fire = d, f
	return func() {}
}

func TestCallRunsOnAnInjectedClockWithNoModel(t *testing.T) {
	live(t, "timezone: UTC\nnodes: [{id: a, say: '{{current_hour}}'}]", nil, func(h *liveHost) {
		clock := &handClock{now: time.Date(2031, 1, 5, 9, 0, 0, 0, time.UTC)}
		h.Call, _ = interpreter.Start(h.Context(), h.flow, interpreter.Options{}, interpreter.Host{Clock: clock})
		h.after(0, "9¶|<listen>")
		stale := clock.fire
		h.Quiet()
		h.after(time.Hour, "")
		stale()
		h.after(0, "")
		clock.now = clock.now.Add(clock.wait)
		if clock.wait != 10*time.Second {
			t.Errorf("the reminder is due in %v", clock.wait)
		}
		clock.fire()
		h.after(0, "9¶|<listen>")
	})
}

func TestInterpreterLinksNoAdapter(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", ".", "../flow").Output()
	if err != nil || !strings.Contains(string(listed), "callflow/nodes") {
		t.Fatalf("go list: %v\n%s", err, listed)
	}
	for _, unwanted := range []string{"sqlite", "pgx", "quickjs", "mcp-go", "callflow/llm", "prometheus", "opentelemetry"} {
		if strings.Contains(string(listed), unwanted) {
			t.Errorf("a program that imports only flow and interpreter links %s", unwanted)
		}
	}
}
