package llm

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/callflow/callflow/nodes"
)

// A listener hears of a reply as it arrives.
type listener struct {
	// onText is nil where the text is not streamed.
	onText func(string)
	// began is set by the first piece of any kind.
	began *atomic.Bool
}

// A race is one request put to two models. The first to give text, or else to finish, wins.
type race struct {
	client  *Client
	request *nodes.ModelRequest
	onText  func(string)
	results chan *runner

	mu      sync.Mutex
	runners []*runner
	winner  *runner
}

type runner struct {
	cancel context.CancelFunc
	began  atomic.Bool
	reply  nodes.ModelReply
	err    error
}

// withFallback asks the fallback when the model has failed, or beside it once it has been silent for too long.
func (c *Client) withFallback(ctx context.Context, model string, request *nodes.ModelRequest, onText func(string)) (nodes.ModelReply, error) {
	r := &race{client: c, request: request, onText: onText, results: make(chan *runner, 2)}
	first := r.start(ctx, model)
	var second *runner
	var overdue <-chan time.Time
	if c.options.FallbackAfter > 0 {
		overdue = time.After(c.options.FallbackAfter)
	}
	for running := 1; running > 0; {
		var wanted bool
		select {
		case <-overdue:
			wanted = !first.began.Load()
		case done := <-r.results:
			running--
			wanted = done.err != nil && !request.Speculative
		}
		if wanted && second == nil && ctx.Err() == nil && !r.decided() {
			second = r.start(ctx, c.options.Fallback)
			running++
		}
	}
	switch {
	case r.winner != nil:
		return r.winner.reply, r.winner.err
	case second == nil:
		return first.reply, first.err
	default:
		return second.reply, fmt.Errorf("%w; then %w", first.err, second.err)
	}
}

func (r *race) start(ctx context.Context, model string) *runner {
	ctx, cancel := context.WithCancel(ctx)
	own := &runner{cancel: cancel}
	r.mu.Lock()
	r.runners = append(r.runners, own)
	if r.winner != nil {
		cancel()
	}
	r.mu.Unlock()
	to := listener{began: &own.began}
	if r.onText != nil {
		to.onText = func(text string) {
			if r.claim(own) {
				r.onText(text)
			}
		}
	}
	go func() {
		defer cancel()
		own.reply, own.err = r.client.retry(ctx, model, r.request, to)
		if own.err == nil {
			r.claim(own)
		}
		r.results <- own
	}()
	return own
}

// claim makes a runner the winner and cancels the other, unless that has won already.
func (r *race) claim(own *runner) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.winner == nil {
		r.winner = own
		for _, other := range r.runners {
			if other != own {
				other.cancel()
			}
		}
	}
	return r.winner == own
}

func (r *race) decided() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.winner != nil
}
