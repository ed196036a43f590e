// Package load holds many calls at once on a callflow server that it starts on
// loopback, and checks every reply.
package load

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
)

// A Plan is the size of one run.
type Plan struct {
	Calls, Turns int
	// Pause is the mean time between a reply and the caller's next turn.
	Pause time.Duration
	// InMemory stores no call. DB is a PostgreSQL URL, or empty for a new SQLite file.
	InMemory bool
	DB       string
}

// A Report is the outcome of a run in which every reply was right.
type Report struct {
	Turns, ToolCalls int
	// P50, P99 and Max are times from a request to the end of its reply.
	P50, P99, Max time.Duration
	// IdleBytes is the server's resident memory before the first call, and
	// HeldBytes with every call open after its last turn.
	IdleBytes, HeldBytes float64
}

// Run starts the server with the callflow command, and holds the plan's calls on it.
func Run(ctx context.Context, command string, plan Plan) (report Report, err error) {
	if plan.Calls < 1 || plan.Calls > 10_000 || plan.Turns < 1 || plan.Turns > 1000 || plan.Pause < 0 {
		return report, errors.New("a run has 1 to 10,000 calls of 1 to 1,000 turns")
	}
	target, err := startTarget(ctx, command, plan)
	if err != nil {
		return report, err
	}
	calls := make([]*call, plan.Calls)
	defer func() { err = errors.Join(err, target.stop(calls)) }()
	report.IdleBytes, err = target.metric(ctx, "process_resident_memory_bytes")
	if err != nil {
		return report, err
	}

	var dialling errgroup.Group
	dialling.SetLimit(32)
	for i := range calls {
		calls[i] = &call{name: fmt.Sprint("caller", i), id: uuid.NewString()}
		dialling.Go(func() error { return calls[i].dial(ctx, target) })
	}
	if err := dialling.Wait(); err != nil {
		return report, err
	}
	times, err := talk(ctx, calls, plan)
	if err != nil {
		return report, err
	}

	report.Turns = len(times)
	report.ToolCalls = int(target.toolCalls.Load())
	report.P50 = times[len(times)/2]
	report.P99 = times[len(times)*99/100]
	report.Max = times[len(times)-1]
	active, err := target.metric(ctx, "callflow_calls_active")
	if err == nil && (int(active) != plan.Calls || report.ToolCalls != report.Turns) {
		err = fmt.Errorf("the server holds %v of %d calls, and made %d tool calls in %d turns", active, plan.Calls, report.ToolCalls, report.Turns)
	}
	if err == nil {
		report.HeldBytes, err = target.metric(ctx, "process_resident_memory_bytes")
	}
	return report, err
}

// talk returns the time of every turn, shortest first.
func talk(ctx context.Context, calls []*call, plan Plan) ([]time.Duration, error) {
	var mu sync.Mutex
	var times []time.Duration
	talking, ctx := errgroup.WithContext(ctx)
	for i, c := range calls {
		talking.Go(func() error {
			pauses := rand.New(rand.NewPCG(1, uint64(i)))
			for turn := 1; turn <= plan.Turns; turn++ {
				select {
				case <-time.After(time.Duration(pauses.Int64N(2*int64(plan.Pause) + 1))):
				case <-ctx.Done():
					return ctx.Err()
				}
				start := time.Now()
				if err := c.turn(ctx, turn); err != nil {
					return err
				}
				took := time.Since(start)
				mu.Lock()
				times = append(times, took)
				mu.Unlock()
			}
			return nil
		})
	}
	err := talking.Wait()
	slices.Sort(times)
	return times, err
}

type object = map[string]any

// A call plays Retell's side of one socket.
type call struct {
	name, id   string
	conn       *websocket.Conn
	transcript []object
}

func (c *call) dial(ctx context.Context, t *target) (err error) {
	c.conn, _, err = websocket.Dial(ctx, t.url+"/llm-websocket/"+t.key+"/load/"+c.id, nil) //nolint:bodyclose // the socket owns it
	if err != nil {
		return err
	}
	details := object{"retell_llm_dynamic_variables": object{"name": c.name}}
	return c.exchange(ctx, object{"interaction_type": "call_details", "call": details}, 0, "Hello "+c.name+".")
}

func (c *call) turn(ctx context.Context, id int) error {
	words := fmt.Sprintf("turn %d of %s", id, c.name)
	c.transcript = append(c.transcript, object{"role": "user", "content": words})
	request := object{"interaction_type": "response_required", "response_id": id, "transcript": c.transcript}
	return c.exchange(ctx, request, id, fmt.Sprintf("Noted for %s: %s.", c.name, words))
}

func (c *call) exchange(ctx context.Context, request object, id int, want string) error {
	err := wsjson.Write(ctx, c.conn, request)
	var said string
	for complete := false; err == nil && !complete; {
		var frame struct {
			Type     string `json:"response_type"`
			ID       int    `json:"response_id"`
			Content  string `json:"content"`
			Complete bool   `json:"content_complete"`
		}
		err = wsjson.Read(ctx, c.conn, &frame)
		if err == nil && frame.Type == "response" {
			said, complete = said+frame.Content, frame.Complete
			if frame.ID != id {
				err = fmt.Errorf("it has response_id %d", frame.ID)
			}
		}
	}
	if err == nil && said != want {
		err = fmt.Errorf("it is %q, want %q", said, want)
	}
	if err != nil {
		return fmt.Errorf("reply %d to %s: %w", id, c.name, err)
	}
	c.transcript = append(c.transcript, object{"role": "agent", "content": said})
	return nil
}
