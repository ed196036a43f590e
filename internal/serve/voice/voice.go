// Package voice serves flows to voice platforms, over Retell's Custom LLM
// WebSocket and as an OpenAI-compatible model.
package voice

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/interpreter"
)

const (
	defaultMaxCalls = 10_000
	maxMessageBytes = 4 << 20
	maxIDBytes      = 200
	writeTimeout    = 10 * time.Second
)

var (
	errDraining = errors.New("the server is shutting down, and takes no new calls")
	errFull     = errors.New("the server holds as many calls as --max-calls allows")
	errLongID   = errors.New("the call's id is longer than the limit of 200 bytes")
)

// Options configure the voice endpoints. Zero means the default.
type Options struct {
	// RecordDir receives a record of each call.
	RecordDir string
	MaxCalls  int
	// TurnWait is how long a tool waits for Retell to say that the caller's turn is over.
	TurnWait time.Duration
	// ReconnectFor is how long a call outlives its socket, and IdleFor how long
	// one over HTTP outlives its last request.
	ReconnectFor, IdleFor time.Duration
}

// Part returns the voice endpoints. Its flags write to options.
func Part(options *Options) server.Part {
	return server.Part{
		Name: "voice",
		Flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&options.RecordDir, "record", "", "write a record of each voice call to `DIR`, for replay")
			flags.IntVar(&options.MaxCalls, "max-calls", defaultMaxCalls, "refuse new voice calls while this many are held")
			flags.DurationVar(&options.TurnWait, "turn-wait", 0, "on Retell, let a tool wait up to this long for the caller's turn to end")
		},
		Start: func(ctx context.Context, env *server.Env) (server.Stop, error) {
			if options.TurnWait < 0 || options.TurnWait > maxTurnWait {
				return server.Stop{}, fmt.Errorf("--turn-wait is %v; want 0s to %v", options.TurnWait, maxTurnWait)
			}
			if options.RecordDir != "" {
				if err := os.MkdirAll(options.RecordDir, 0o700); err != nil {
					return server.Stop{}, fmt.Errorf("--record: %w", err)
				}
			}
			h := newHub(ctx, env, *options)
			env.Mux.HandleFunc("GET /llm-websocket/{key}/{agent}/{call}", h.retell)
			env.Mux.HandleFunc("POST /v1/chat/completions", h.completions)
			env.Mux.HandleFunc("GET /v1/models", h.models)
			return server.Stop{Drain: h.drain, Close: h.close}, nil
		},
	}
}

// A hub holds the calls of one server.
type hub struct {
	env     *server.Env
	options Options
	// ctx ends every call and socket, and running counts their goroutines.
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	calls    map[*conversation]bool
	named    map[scope]*conversation
	points   map[pointKey][]*point
	draining bool
}

// A scope keeps apart the calls of different tenants, agents and protocols.
type scope struct{ tenant, channel, agent, call string }

// A registration is what the hub knows of a conversation, under the hub's lock.
type registration struct {
	scope scope
	// users counts the sockets and requests that are attached; left is when the last one went.
	users  int
	left   time.Time
	expiry *time.Timer
	// over: the client has been told to end the call, or to transfer it.
	over bool
	// final is the latest transcript that asked for no reply.
	final  transcript
	socket *socket
	// delivery is how far the latest reply got on a socket.
	delivery *delivery
	history  []*point
}

func newHub(ctx context.Context, env *server.Env, options Options) *hub {
	options.MaxCalls = cmp.Or(options.MaxCalls, defaultMaxCalls)
	options.ReconnectFor = cmp.Or(options.ReconnectFor, 30*time.Second)
	options.IdleFor = cmp.Or(options.IdleFor, 15*time.Minute)
	h := &hub{env: env, options: options, calls: map[*conversation]bool{}, named: map[scope]*conversation{}, points: map[pointKey][]*point{}}
	h.ctx, h.cancel = context.WithCancel(ctx)
	return h
}

// admit says whether a new call may start. The lock is held.
func (h *hub) admit() error {
	switch {
	case h.draining:
		return errDraining
	case len(h.calls) >= h.options.MaxCalls:
		return errFull
	default:
		return nil
	}
}

// start begins a call, or goes on from a copy of another's session. The lock is held.
func (h *hub) start(where scope, agent *agents.Agent, options interpreter.Options, from *interpreter.Session) (*conversation, error) {
	if from == nil || len(h.calls) >= h.options.MaxCalls {
		if err := h.admit(); err != nil {
			return nil, err
		}
	}
	c := &conversation{
		id: cmp.Or(where.call, "call_"+rand.Text()), channel: where.channel, anonymous: where.call == "", agent: agent,
		telemetry: h.env.Telemetry, inbox: make(chan func()), done: make(chan struct{}), stopping: h.ctx.Done(),
		registration: registration{scope: where},
	}
	c.log = h.env.Log.With("channel", c.channel, "agent", agent.ID, "call", c.id)
	record := &recordFile{directory: h.options.RecordDir, call: c}
	host := interpreter.Host{Model: h.env.Model, Lookahead: h.env.Lookahead, Tools: h.env.Variables.Confine(h.env.Tools, agent.Flow), Clock: turnClock{c}}
	if record.directory != "" {
		host.Record = record
	}
	maps.Copy(options.Variables, h.env.Variables) // the operator's win
	options.CallID = c.id
	var err error
	if from == nil {
		c.call, err = interpreter.Start(h.ctx, agent.Flow, options, host)
	} else if saved, saveErr := from.Save(); saveErr != nil {
		err = saveErr
	} else {
		c.call, err = interpreter.Resume(h.ctx, agent.Flow, saved, host)
	}
	if err != nil {
		return nil, err
	}
	h.calls[c] = true
	if !c.anonymous {
		h.named[where] = c
	}
	h.running.Go(func() {
		defer record.close()
		h.watch(c)
	})
	return c, nil
}

// A turnClock runs a call's timers only while a reply is open, which is when a holding line is due.
// Nothing can be said between two requests, and a reminder that the call gave by itself would count as heard.
type turnClock struct{ conversation *conversation }

func (turnClock) Now() time.Time { return time.Now() }

func (k turnClock) AfterFunc(d time.Duration, f func()) (stop func()) {
	c := k.conversation
	if graph.Of(c.agent.Flow).HoldingLine == nil {
		return func() {}
	}
	timer := time.AfterFunc(d, func() {
		_ = c.do(func() error { // a call that is gone needs no timer
			if c.turn != nil {
				f()
			}
			return nil
		})
	})
	return func() { timer.Stop() }
}

func (h *hub) watch(c *conversation) {
	began, count := time.Now(), h.env.Telemetry.StartCall(c.channel, c.agent.ID)
	c.log.Info("call started", "version", c.agent.Version)
	c.run()
	session := c.call.Session()
	reason := cmp.Or(session.Ended(), reasonShutdown)
	c.log.Info("call ended", "reason", reason, "node", session.Node(), "seconds", time.Since(began).Round(time.Millisecond).Seconds())
	count(reason)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.unlist(c)
	delete(h.calls, c)
}

// unlist makes a conversation impossible to find. The lock is held.
func (h *hub) unlist(c *conversation) {
	if h.named[c.scope] == c {
		delete(h.named, c.scope)
	}
	if c.expiry != nil {
		c.expiry.Stop()
	}
	h.forget(c, len(c.history))
}

// attach keeps a conversation from expiring until detach. The lock is held.
func (c *conversation) attach() {
	c.users++
	if c.expiry != nil {
		c.expiry.Stop()
		c.expiry = nil
	}
}

// detach hangs up after a while, unless the client comes back.
func (h *hub) detach(c *conversation, after time.Duration, reason string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	c.users--
	if c.users > 0 || !h.calls[c] {
		return
	}
	var expiry *time.Timer
	expiry = time.AfterFunc(after, func() {
		h.mu.Lock()
		due, final := c.expiry == expiry, c.final
		if due {
			h.unlist(c)
		}
		h.mu.Unlock()
		if due {
			c.hangUp(reason, final)
		}
	})
	c.expiry = expiry
	c.left = time.Now()
}

// noteOutcome records whether the client is expected back.
func (h *hub) noteOutcome(c *conversation, end *outcome) {
	h.mu.Lock()
	defer h.mu.Unlock()
	c.over = end.ended != "" || end.transfer != ""
}
