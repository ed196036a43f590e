package interpreter

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/drive/nomodel"
	"github.com/callflow/callflow/nodes"
)

// A Host is what a live call works with. Each field may be left out.
type Host struct {
	// Model answers the flow's prompts. Without one, a static node that stays
	// says its sentence again, a prompt node says a placeholder, and no prompt
	// edge is taken.
	Model nodes.Model
	// Lookahead lets the call start requests to the model on a guess.
	Lookahead *Lookahead
	// Tools runs the tools. Those that act on the line come out as [UpdateAction]
	// instead, unless it is a [nodes.Accepter] that asks for them. Without it,
	// each of the others gives an Error: result.
	Tools nodes.Toolbox
	// Clock replaces the system's.
	Clock Clock
	// Record receives the call's record, for `callflow replay`, until a write
	// fails, which the call outlives. [Resume] uses it only after a [Checkpoint].
	Record io.Writer
}

// A Clock tells the time and runs timers.
type Clock interface {
	Now() time.Time
	// AfterFunc calls f after d, unless stop is called first. It must not call f
	// before it returns, nor with a lock held, since f uses the clock.
	AfterFunc(d time.Duration, f func()) (stop func())
}

// UpdateKind says what an update asks of the host.
type UpdateKind string

// The kinds of update, and the fields of [Update] that each one uses.
const (
	// UpdateText: say Text, a piece of the line with this ID, with the Speech
	// settings. Last marks the end of the line, and may come with no Text.
	UpdateText UpdateKind = "text"
	// UpdateAction: once all before it has been said, carry out Action on the
	// line (transfer, SMS, keypad), and send an [InputTool] with this ID.
	UpdateAction UpdateKind = "action"
	// UpdateListen: the agent has no more to say, and waits for the caller with
	// the Speech settings.
	UpdateListen UpdateKind = "listen"
	// UpdateEnd: the call is over, for the reason in Text. Say what is left, hang
	// up unless the call was transferred, and close it. Until then, an
	// interruption can still take back a goodbye that nobody heard.
	UpdateEnd UpdateKind = "end"
	// UpdateHeld: a tool waits for [Call.ReleaseTools]. Its call and its filler
	// line come next. It never comes without [Call.HoldTools].
	UpdateHeld UpdateKind = "held"
	// UpdateEvent asks nothing: Event is for logs, and for [Transcript].
	UpdateEvent UpdateKind = "event"
)

// An Update is one thing that comes out of a live call.
type Update struct {
	Kind UpdateKind
	ID   int
	Text string
	Last bool
	// Speech is shared with other calls: do not change it.
	Speech *Speech
	Action *nodes.ToolCall
	Event  Event
	// Wait comes with the first text of each turn.
	Wait *Wait
}

// A Call is a live conversation: a [Session] with a model, tools and a clock
// round it. Its methods may be called from any goroutine, also from the one that
// reads [Call.Updates], and only Close and Suspend wait for a tool.
type Call struct {
	host    Host
	ctx     context.Context
	cancel  context.CancelFunc
	inbox   chan func()
	updates chan Update
	done    chan struct{}
	workers sync.WaitGroup

	// The rest belongs to the goroutine of run, and to afterwards once that has ended.
	afterwards sync.Mutex
	session    *Session
	tools      *hostTools
	recorder   *Recorder
	// turn holds the values of the latest Send's context.
	turn  context.Context
	queue []Update
	reply *stream
	asker *Asker
	watch stopwatch
	// owed: the host is yet to be told that the agent has finished.
	owed   bool
	hungUp bool
	// holding: tools wait, in held, for the end of the caller's turn.
	holding bool
	held    []Effect
	// suspending: no tool starts any more, and the call stops once acting is zero.
	suspending bool
	acting     int
	playback
	timers
}

// Start begins a call, which lasts until it is closed or ctx ends. The end of
// ctx cancels the tools that are running; [Call.Close] lets them finish.
func Start(ctx context.Context, f *flow.Flow, options Options, host Host) (*Call, error) {
	session, err := NewSession(f, options)
	if err != nil {
		return nil, err
	}
	c := newCall(ctx, session, host)
	if host.Record != nil {
		c.recorder = NewRecorder(host.Record, f, options)
	}
	c.answer(Input{Kind: InputStart})
	go c.run()
	return c, nil
}

func (host Host) withDefaults() Host {
	if host.Model == nil {
		host.Model = nomodel.Model{}
	}
	if host.Tools == nil {
		host.Tools = noTools{}
	}
	if host.Clock == nil {
		host.Clock = systemClock{}
	}
	return host
}

func newCall(ctx context.Context, session *Session, host Host) *Call {
	host = host.withDefaults()
	ctx, cancel := context.WithCancel(ctx)
	return &Call{
		host: host, ctx: ctx, cancel: cancel, turn: ctx, session: session, tools: openTools(host.Tools, session.Servers()), owed: true,
		asker: NewAsker(host.Lookahead), inbox: make(chan func()), updates: make(chan Update), done: make(chan struct{}),
	}
}

// Updates returns what the host must do, in order. The call never waits for it
// to be read. It is closed when the call's context ends, or after a hang-up once
// the running tools have finished.
func (c *Call) Updates() <-chan Update { return c.updates }

// Send gives the call inputs, with nothing between them, and stops at the first
// that is refused. Once it has returned, no text that they cut off comes out of
// Updates. The call sets each input's time.
//
// Only the values of ctx are used: the model and the tools get them, so that
// their spans belong to the turn.
func (c *Call) Send(ctx context.Context, inputs ...Input) error {
	err := ErrEnded
	c.do(func() {
		c.turn, err = ctx, nil
		for i := 0; i < len(inputs) && err == nil; i++ {
			err = c.step(inputs[i])
		}
	})
	return err
}

// Quiet says that nobody is speaking: the agent's audio has played to its end,
// or a sound that interrupted it made no turn. Silence counts from here, for
// reminders and the silence limit, until either side speaks.
func (c *Call) Quiet() { c.do(func() { c.quiet = !c.hasTextToGive() }) }

// Session returns a copy of the call's state as it is now, to read or to save.
// It works after the call has ended, too.
func (c *Call) Session() (session *Session) {
	c.read(func() { session = c.snapshot() })
	return session
}

// read runs f with the call's state to itself, also after the call has ended.
func (c *Call) read(f func()) {
	if !c.do(f) {
		c.afterwards.Lock()
		defer c.afterwards.Unlock()
		f()
	}
}

// Close hangs up, waits for the running tools, and discards the updates that
// are left. To see those, send [InputHangUp] and read Updates to its end.
func (c *Call) Close() {
	c.do(func() { c.answer(Input{Kind: InputHangUp}) })
	for range c.updates {
	}
}

// do runs f in the call's goroutine, and reports false if that has ended.
func (c *Call) do(f func()) bool {
	finished := make(chan struct{})
	select {
	case c.inbox <- func() { defer close(finished); f() }:
		<-finished
		return true
	case <-c.done:
		return false
	}
}
