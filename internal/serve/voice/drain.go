package voice

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/callflow/callflow/nodes"
)

const (
	reasonShutdown = "server_shutdown"
	// A drain waits this long for a socket to come back, and for the next request over HTTP.
	drainReconnect = 2 * time.Second
	drainNextTurn  = 20 * time.Second
)

// drain waits for the calls to end, hangs up those that do not, and lets their tools finish.
func (h *hub) drain(ctx context.Context) {
	h.mu.Lock()
	h.draining = true
	h.mu.Unlock()
	h.await(ctx, func(c *conversation) bool {
		switch {
		case c.users > 0:
			return true
		case c.over || c.anonymous: // nothing tells a pause from the end of a call with no id
			return false
		case c.channel == channelRetell:
			return time.Since(c.left) < drainReconnect
		default:
			return time.Since(c.left) < drainNextTurn
		}
	})
	h.mu.Lock()
	calls := slices.Collect(maps.Keys(h.calls))
	h.mu.Unlock()
	for _, c := range calls {
		h.mu.Lock()
		reason, final := reasonShutdown, c.final
		if c.users == 0 && c.channel == channelRetell {
			reason = nodes.EndedByUser
		}
		h.mu.Unlock()
		c.hangUp(reason, final)
	}
	h.await(ctx, func(*conversation) bool { return true })
}

// await returns when no call is wanted any more, or ctx ends.
func (h *hub) await(ctx context.Context, wanted func(*conversation) bool) {
	ticker := time.NewTicker(50 * time.Millisecond)
	defer ticker.Stop()
	for {
		h.mu.Lock()
		waiting := slices.ContainsFunc(slices.Collect(maps.Keys(h.calls)), wanted)
		h.mu.Unlock()
		if !waiting {
			return
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

func (h *hub) close() error {
	h.mu.Lock() // no socket joins running after this
	h.cancel()
	h.mu.Unlock()
	h.running.Wait()
	return nil
}
