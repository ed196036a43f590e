package voice

import (
	"context"
	"maps"
	"slices"
	"time"
)

const (
	reasonShutdown = "server_shutdown"
	// A drain waits this long for a socket to come back, and for the next request over HTTP.
	drainReconnect = 2 * time.Second
	drainNextTurn  = 20 * time.Second
)

// drain waits for the calls to end, releases those that do not, and lets their tools finish.
func (h *hub) drain(ctx context.Context) {
	h.mu.Lock()
	h.draining = true
	h.mu.Unlock()
	waiting := ctx
	if deadline, limited := ctx.Deadline(); limited && h.keeper.Durable() { // the last fifth is for tools to finish
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, time.Until(deadline)*4/5)
		defer cancel()
	}
	h.await(waiting, func(c *conversation) bool {
		switch {
		case c.users > 0:
			return true
		case c.parting.over() || c.anonymous: // nothing tells a pause from the end of a call with no id
			return false
		case c.channel == channelRetell:
			return time.Since(c.left) < drainReconnect
		default:
			return time.Since(c.left) < drainNextTurn
		}
	})
	h.mu.Lock()
	held := slices.Collect(maps.Keys(h.calls))
	h.mu.Unlock()
	for _, c := range held {
		h.release(ctx, c)
	}
	h.await(ctx, func(*conversation) bool { return true })
}

// release stores a call for the next server, if it can go on there, and else hangs up.
func (h *hub) release(ctx context.Context, c *conversation) {
	h.mu.Lock()
	defer h.mu.Unlock()
	leaving := c.departure()
	gone := c.users == 0 && c.channel == channelRetell && time.Since(c.left) >= drainReconnect
	switch {
	case c.journal.Durable() && !c.parting.ended && !gone:
		h.running.Go(func() { c.suspend(ctx) })
		return
	case c.users > 0:
		leaving.at, leaving.reason = time.Now(), reasonShutdown
	case c.channel != channelRetell:
		leaving.reason = reasonShutdown
	}
	h.running.Go(func() { c.hangUp(leaving) })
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
	h.mu.Lock()
	defer h.mu.Unlock()
	for h.lingering.Len() > 0 {
		h.unlist(h.lingering.Front().Value.(*conversation))
	}
	return nil
}
