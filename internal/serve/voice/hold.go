package voice

import (
	"strings"
	"time"

	"github.com/callflow/callflow/internal/core/align"
)

// LiveKit and Retell ask for a reply while the caller may still go on. Words can
// be taken back, but a tool cannot, so it is held until the turn is complete.
// Retell says so in a frame. LiveKit's requests all look alike, but it runs a
// reply's tool calls only once it has committed the turn. So the reply ends with
// a call, and the request that brings its result goes on from there.

// maxTurnWait bounds --turn-wait, and the wait for a caller who has gone on speaking.
const maxTurnWait = 15 * time.Second

type hold struct {
	holding bool
	// deadline releases the tools if no word comes.
	deadline *time.Timer
}

// holdTools holds them for a while or, if that is zero, until the client confirms.
func (c *conversation) holdTools(wait time.Duration) {
	c.call.HoldTools()
	c.holding = true
	c.releaseAfter(wait)
}

func (c *conversation) releaseAfter(wait time.Duration) {
	if c.deadline != nil {
		c.deadline.Stop()
		c.deadline = nil
	}
	if wait == 0 {
		return
	}
	var deadline *time.Timer
	deadline = time.AfterFunc(wait, func() {
		_ = c.do(func() error { // the call may be over
			if c.deadline == deadline {
				c.releaseTools()
			}
			return nil
		})
	})
	c.deadline = deadline
}

func (c *conversation) releaseTools() {
	if c.holding {
		c.holding = false
		c.releaseAfter(0)
		c.call.ReleaseTools()
	}
}

// turnTaken takes Retell's word on who speaks next. After the caller, a new request is due.
func (c *conversation) turnTaken(byAgent bool) {
	_ = c.do(func() error { // the call may be over
		if byAgent {
			c.releaseTools()
		} else if c.holding {
			c.releaseAfter(maxTurnWait)
		}
		return nil
	})
}

// isUnconfirmed reports whether the client may yet change the request's turn, and will say when it cannot.
func (r request) isUnconfirmed() bool { return r.confirms && !r.results.confirmsTurn() }

// mayLackWhatWasHeard reports whether a request must be confirmed before it is
// read at all. When the caller cuts in, LiveKit asks early with a history that
// does not have the interrupted reply yet, which looks as if none of it was heard.
func (c *conversation) mayLackWhatWasHeard(r request, n news) bool {
	return r.isUnconfirmed() && !c.anonymous && n.words != "" && !n.grown && !align.HasWords(n.heard) && c.last.reply.text() != ""
}

// askForConfirmation ends the reply before a held tool's filler line, which is
// to be heard while the tool runs. The call's updates wait for the next request.
func (c *conversation) askForConfirmation() {
	if c.last.confirms && c.holding && c.turn != nil {
		c.outcome.held = true
		c.finish(false)
	}
}

// goOnConfirmed answers a request with no new words, which shows the turn to be
// complete, unless the client has dropped it.
func (c *conversation) goOnConfirmed(r request, n news) {
	if n.lost {
		c.skip(r)
		return
	}
	c.earlier = strings.TrimSpace(c.earlier + " " + c.last.reply.text())
	c.begin(r)
	c.releaseTools()
}
