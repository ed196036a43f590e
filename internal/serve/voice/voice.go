// Package voice serves flows to voice platforms, over Retell's Custom LLM
// WebSocket and as an OpenAI-compatible model.
package voice

import (
	"cmp"
	"container/list"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sync/singleflight"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/calls"
	"github.com/callflow/callflow/internal/serve/server"
)

const (
	defaultMaxCalls = 10_000
	maxMessageBytes = 4 << 20
	maxIDBytes      = 200
	writeTimeout    = 10 * time.Second
)

var (
	errDraining    = errors.New("the server is shutting down, and takes no new calls")
	errFull        = errors.New("the server holds as many calls as --max-calls allows")
	errLongID      = errors.New("the call's id must be text of at most 200 bytes, with no control characters")
	errRejected    = errors.New("the inbound webhook has rejected the call")
	errUnresumable = errors.New("the call is stored, but cannot be resumed now; the server's log says why")
)

// Options configure the voice endpoints. Zero means the default.
type Options struct {
	// Keeper stores the calls. Without one they live in memory only.
	Keeper *calls.Keeper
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
				if err := checkRecordDir(options.RecordDir); err != nil {
					return server.Stop{}, err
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
	keeper  *calls.Keeper
	// ctx ends every call and socket, and running counts their goroutines.
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	// preparing and recalling let the requests of one call share the work before it is held.
	preparing, recalling singleflight.Group

	mu sync.Mutex
	// calls are those that run, of which the flow has ended this many. lingering are those that are over.
	calls     map[*conversation]bool
	ended     int
	lingering list.List
	named     map[scope]*conversation
	points    map[pointKey][]*point
	draining  bool
}

// A scope keeps apart the calls of different tenants, agents and protocols.
type scope struct{ tenant, channel, agent, call string }

// A registration is what the hub knows of a conversation, under the hub's lock.
type registration struct {
	scope scope
	// users counts the sockets and requests that are attached; left is when the last one went.
	users      int
	left       time.Time
	expiry     *time.Timer
	parting    parting
	lingering  *list.Element
	firstAgent *agents.Agent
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
	h := &hub{env: env, options: options, keeper: options.Keeper, calls: map[*conversation]bool{}, named: map[scope]*conversation{}, points: map[pointKey][]*point{}}
	h.ctx, h.cancel = context.WithCancel(ctx)
	return h
}

func checkID(id string) error {
	if len(id) > maxIDBytes || id != "" && !api.IsName(id) {
		return errLongID
	}
	return nil
}
