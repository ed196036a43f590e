package voice

import (
	"cmp"
	"time"

	"github.com/callflow/callflow/nodes"
)

// How long a call waits for its client once that has been told to end it, or to transfer it.
// A caller can still speak over a goodbye, and a transfer can fail after it has rung.
const (
	afterGoodbye       = 20 * time.Second
	afterSocketGoodbye = 5 * time.Second
	afterTransfer      = maxTransferTime + 30*time.Second
)

// A parting is what becomes of a call whose client does not come back.
type parting struct {
	after  time.Duration
	reason string
	// ended: the flow is over. transferred: the client has been asked to transfer the call.
	ended, transferred bool
}

func (h *hub) partingAfter(channel string, end *outcome) parting {
	p := parting{h.options.IdleFor, nodes.EndedByInactivity, end.ended != "", end.transfer != ""}
	switch {
	case channel == channelRetell && p.ended:
		p.after, p.reason = min(h.options.ReconnectFor, afterSocketGoodbye), nodes.EndedByUser
	case channel == channelRetell:
		p.after, p.reason = h.options.ReconnectFor, nodes.EndedByUser
	case p.ended:
		p.after = min(p.after, afterGoodbye)
	case p.transferred:
		p.after = min(p.after, afterTransfer)
	}
	return p
}

func (p parting) over() bool { return p.ended || p.transferred }

// full does not count the calls that the flow has ended. The lock is held.
func (h *hub) full() bool { return len(h.calls)-h.ended >= h.options.MaxCalls }

// admit says whether a new call may start. The lock is held.
func (h *hub) admit() error {
	switch {
	case h.draining:
		return errDraining
	case h.full():
		return errFull
	default:
		return nil
	}
}

// register lists a conversation, and runs it. The lock is held.
func (h *hub) register(c *conversation) {
	h.calls[c] = true
	if !c.anonymous {
		h.named[c.scope] = c
	}
	c.began, c.left = time.Now(), time.Now()
	h.setParting(c, h.partingAfter(c.channel, &c.outcome))
	c.count = h.env.Telemetry.StartCall(c.channel, c.agent.ID)
	h.running.Go(c.run)
}

// reasonMoved counts a call that has gone on at another server, or is stored to do so.
const reasonMoved = "moved"

func (h *hub) retire(c *conversation) {
	c.count(cmp.Or(c.reason, reasonMoved))
	h.mu.Lock()
	defer h.mu.Unlock()
	if c.parting.ended {
		h.ended--
	}
	delete(h.calls, c)
	switch {
	case c.channel == channelOpenAI && c.reason != "" && c.parting.over():
		h.linger(c)
	case c.socket != nil && c.reason == "":
		c.socket.cancel()
		fallthrough
	default:
		h.unlist(c)
	}
}

// linger keeps a call that is over within reach, so that a late request gets its
// answer and does not start it again. The oldest make way. The lock is held.
func (h *hub) linger(c *conversation) {
	c.lingering = h.lingering.PushBack(c)
	if h.lingering.Len() > h.options.MaxCalls {
		h.unlist(h.lingering.Front().Value.(*conversation))
	}
	h.setExpiry(c)
}

// unlist makes a conversation impossible to find. The lock is held.
func (h *hub) unlist(c *conversation) {
	if h.named[c.scope] == c {
		delete(h.named, c.scope)
	}
	if c.lingering != nil {
		h.lingering.Remove(c.lingering)
		c.lingering = nil
	}
	c.stopExpiry()
	h.forget(c, len(c.history))
}

// attach keeps a conversation from expiring until detach. The lock is held.
func (c *conversation) attach() {
	c.users++
	c.stopExpiry()
}

func (c *conversation) stopExpiry() {
	if c.expiry != nil {
		c.expiry.Stop()
		c.expiry = nil
	}
}

func (h *hub) detach(c *conversation) {
	h.mu.Lock()
	defer h.mu.Unlock()
	c.users--
	c.left = time.Now()
	h.setExpiry(c)
}

// noteOutcome records whether the client is expected back.
func (h *hub) noteOutcome(c *conversation, end *outcome) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.setParting(c, h.partingAfter(c.channel, end))
}

func (h *hub) setParting(c *conversation, next parting) {
	if c.parting.ended {
		h.ended--
	}
	if next.ended {
		h.ended++
	}
	c.parting = next
	h.setExpiry(c)
}

// setExpiry hangs up after a while, unless the client comes back. The lock is held.
func (h *hub) setExpiry(c *conversation) {
	c.stopExpiry()
	if c.users > 0 || !h.calls[c] && c.lingering == nil {
		return
	}
	after := c.parting.after
	if c.lingering != nil {
		after = h.options.IdleFor
	}
	var expiry *time.Timer
	expiry = time.AfterFunc(after-time.Since(c.left), func() {
		h.mu.Lock()
		due, leaving := c.expiry == expiry, c.departure()
		if due && (c.lingering != nil || c.channel == channelRetell || !c.parting.over()) {
			h.unlist(c)
		}
		h.mu.Unlock()
		if due {
			c.hangUp(leaving)
		}
	})
	c.expiry = expiry
}

// A departure is how a client has left.
type departure struct {
	at     time.Time
	reason string
	// final is its last transcript, if it sent any after its last request.
	final transcript
}

// departure needs the hub's lock.
func (c *conversation) departure() departure { return departure{c.left, c.parting.reason, c.final} }
