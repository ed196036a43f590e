package voice

import (
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/align"
)

// A call is stored behind its speech, so after a crash the client's transcript may have turns
// that the store lacks. They are taken again in silence. No tool had run in them, or its intent
// would have been stored; so none runs now, even if the model chooses otherwise this time.

const (
	maxMissedTurns = 8
	// maxMissedOfUnknown is for a call of which nothing was stored. With more, it was never here.
	maxMissedOfUnknown = 2
)

// A lag is how far a conversation is behind its client.
type lag struct {
	// possible lasts until the first of the caller's words.
	possible bool
	// missed are the transcripts of the requests that are yet to be taken again, before the deferred one.
	missed []transcript
	// rewriting: the reply to the last request was not complete in the store, where it read as in stored.
	// lostTool: a tool was running then.
	rewriting, lostTool bool
	stored              string
	// replaying: one of them is being taken. diverged: it has come to a tool.
	replaying, diverged bool
}

// missedTurns returns the transcript up to each turn of the caller that came after the
// whole reply to the last request, and has had an answer itself.
func missedTurns(last request, t transcript) (missed []transcript) {
	from := 0
	if len(last.transcript) > 0 {
		from = t.anchor(last.transcript) + 1
		if from == 0 {
			return nil
		}
	}
	for i := from; i < len(t)-1; i++ {
		if t[i].user && (len(missed) > 0 || wasAllHeard(last, t[:i+1])) {
			missed = append(missed, t[:i+1])
		}
	}
	return missed
}

func wasAllHeard(last request, t transcript) bool {
	if last.reply == nil || strings.TrimSpace(last.reply.text()) == "" {
		return true
	}
	_, whole := last.reply.heardOf(t.since(last.transcript).heard)
	return whole
}

// catchUp starts on the turns that a request shows to have been missed, and reports whether there were any.
func (c *conversation) catchUp(r request) bool {
	if !c.lag.possible || c.deferred != nil {
		return false
	}
	c.lag.possible = r.transcript.side(true) == ""
	stored := c.last
	if c.lag.rewriting {
		stored.reply = &reply{pieces: []*piece{{text: c.lag.stored}}}
	}
	missed := missedTurns(stored, r.transcript)
	switch {
	case len(missed) == 0 && c.missedEndOfReply(r):
	case len(missed) == 0 || !c.adopted && len(missed) > maxMissedOfUnknown:
		return false
	case len(missed) > maxMissedTurns:
		c.log().Warn("too many turns were not stored to take them again; the call goes on from before them", "turns", len(missed))
		missed = nil
	default:
		c.log().Info("turns that were not stored are taken again", "turns", len(missed))
	}
	c.deferred = &r
	c.lag = lag{missed: missed, replaying: true, lostTool: c.lag.lostTool && len(missed) == 0}
	if c.last.reply == nil {
		c.begin(request{ctx: r.ctx, reply: newReply()})
	}
	c.takeDeferred()
	return true
}

// missedEndOfReply reports whether the caller answers words that an earlier server said, and that this one has
// only now to come to. A model may word them otherwise this time, which is no sign that they were cut off.
func (c *conversation) missedEndOfReply(r request) bool {
	said := c.lag.stored
	switch {
	case c.lag.rewriting:
	case c.turn != nil:
		said = c.last.reply.text()
	default:
		return false
	}
	n := r.transcript.since(c.last.transcript)
	_, beyond := align.Heard(said, n.heard)
	return n.words != "" && align.HasWords(beyond)
}

// takeDeferred goes on towards the deferred request whenever a reply that nobody hears is complete.
func (c *conversation) takeDeferred() {
	for c.deferred != nil && c.turn == nil {
		r := *c.deferred
		if len(c.lag.missed) > 0 {
			r = request{ctx: r.ctx, transcript: c.lag.missed[0], reply: newReply()}
			c.lag.missed = c.lag.missed[1:]
		} else {
			c.deferred, c.lag.replaying = nil, false
		}
		switch {
		case c.lag.lostTool: // if the flow now says that its outcome is unknown, the caller has yet to hear that
			c.lag.lostTool = false
			c.advance(r, r.transcript.since(c.last.transcript))
		case c.transfer != nil: // the client asks on, so it has failed
			c.advance(r, news{heard: c.last.reply.text(), words: r.transcript.lastWords()})
		default:
			c.answer(r, c.inputOf(r, news{words: r.transcript.lastWords()}))
		}
	}
}

// barsTools also holds for the first new turn of a call that has gone another way than it did.
func (c *conversation) barsTools() bool {
	c.lag.diverged = c.lag.diverged || c.lag.replaying
	return c.lag.diverged
}

// earlierReply answers a late copy of a request from before the call came to this server. It may return nil.
func (c *conversation) earlierReply(t transcript) *reply {
	known := c.last.transcript
	same := func(a, b utterance) bool { return a.user == b.user && sameWords(a.text, b.text) }
	if !c.adopted || len(t) >= len(known) || known[len(t)].user || !slices.EqualFunc(t, known[:len(t)], same) {
		return nil
	}
	earlier := newReply()
	earlier.write(&piece{text: known[len(t)].text}, &outcome{node: c.outcome.node})
	return earlier
}
