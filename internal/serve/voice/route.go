package voice

import (
	"encoding/json"
	"errors"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/interpreter"
)

// A chat completion need not say which call it belongs to. So each request
// leaves a point, under a hash of its transcript. The same transcript again is a
// resend, and one that goes on from it is the next turn. Two callers who have
// said the same share a point, and the second to go on gets a copy of the session.

const (
	maxPoints = 200 // of one conversation
	// maxForkBytes bounds the saved sessions in the points of a conversation with no id.
	maxForkBytes = 1 << 20
	// resendWindow is how long the same transcript, with no call id, counts as a resend.
	resendWindow = 5 * time.Minute
	// retryWindow is how long it counts as one after a reply with no words, which
	// leaves the transcript as it was. Later it asks for a reminder.
	retryWindow = 3 * time.Second
)

type pointKey struct {
	scope scope
	hash  uint64
}

type point struct {
	key   pointKey
	call  *conversation
	at    time.Time
	reply *reply
	// answered: the request ended with the result of a client's tool. result is a hash of its latest.
	answered bool
	result   uint64
	// opening: the conversation began with it.
	opening bool
	length  int // of the transcript
}

func (p *point) latest() bool { return p == p.call.history[len(p.call.history)-1] }

// repeatable reports whether a request with no call id may be this one again.
// Most calls open alike, so an opening that used no tool is taken for a new call.
func (p *point) repeatable() bool {
	_, end, _ := p.reply.state()
	return time.Since(p.at) <= resendWindow && (!p.opening || end == nil || end.usedTool)
}

// A prefix is a transcript up to one of its words.
type prefix struct {
	hash uint64
	// index and offset say where it ends.
	index, offset int
}

var seed = maphash.MakeSeed()

// prefixesOf returns, longest first, the whole transcript and every prefix that
// an earlier request of the same call can have had as its own.
func prefixesOf(t transcript, salt []byte) []prefix {
	var hash maphash.Hash
	hash.SetSeed(seed)
	hash.Write(salt)
	var prefixes []prefix
	if len(t) == 0 || len(t) <= 2 && !t[0].user {
		prefixes = append(prefixes, prefix{hash.Sum64(), -1, 0})
	}
	for i, u := range t {
		hash.WriteByte('\n')
		if u.user {
			hash.WriteByte('\n')
		}
		offset := 0
		for word := range strings.FieldsSeq(u.text) {
			hash.WriteString(plain(word) + " ")
			offset += strings.Index(u.text[offset:], word) + len(word)
			if i == len(t)-1 || i == len(t)-2 && !u.user || i >= len(t)-3 && offset == len(u.text) {
				prefixes = append(prefixes, prefix{hash.Sum64(), i, offset})
			}
		}
	}
	slices.Reverse(prefixes)
	return prefixes
}

// of returns the part of t that the prefix covers.
func (p prefix) of(t transcript) transcript {
	part := slices.Clone(t[:p.index+1])
	if p.index >= 0 {
		part[p.index].text = part[p.index].text[:p.offset]
	}
	return part
}

// route returns the reply to a request. If it returns a conversation too, the
// caller must detach from it.
func (h *hub) route(where scope, body *completionRequest, r request) (*conversation, *reply, error) {
	if len(r.transcript.lastWords()) > maxTurnBytes {
		return nil, nil, errTurnTooLong
	}
	options := interpreter.Options{Variables: body.variables()}
	var salt []byte
	if where.call == "" {
		salt, _ = json.Marshal([]any{body.User, options.Variables})
	}
	prefixes := prefixesOf(r.transcript, salt)
	r.point = storedPoint(where, salt, r.transcript)
	if err := h.recall(r.ctx, where, r.transcript, salt); err != nil {
		return nil, nil, err
	}
	here := newPoint(where, prefixes[0], r)
	c, earlier, err := h.place(here, prefixes, r.transcript, nil)
	if errors.Is(err, errUnprepared) {
		var opened *opening
		opened, err = h.prepareNamed(where, options)
		if err == nil {
			c, earlier, err = h.place(here, prefixes, r.transcript, opened)
		}
	}
	if err != nil || earlier != nil {
		return c, earlier, err
	}

	answer, err := c.respond(r)
	if err != nil || answer != r.reply { // nobody may be left waiting on the unused reply
		h.mu.Lock()
		here.reply = answer
		if err != nil {
			h.drop(here)
		}
		h.mu.Unlock()
		r.reply.write(nil, &outcome{superseded: true})
	}
	return c, answer, err
}

func newPoint(where scope, whole prefix, r request) *point {
	return &point{
		key: pointKey{where, whole.hash}, at: time.Now(), reply: r.reply, length: len(r.transcript),
		answered: r.results.last != nil, result: r.results.fingerprint(),
	}
}

var errUnprepared = errors.New("the request opens a call, which must be prepared first")

func (h *hub) prepareNamed(where scope, options interpreter.Options) (*opening, error) {
	agent, err := h.env.Agents.Runnable(where.agent)
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	err = h.admit()
	h.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return h.prepare(where, agent, options)
}

// place attaches a request to its conversation. For a resend it returns the earlier reply too.
func (h *hub) place(here *point, prefixes []prefix, t transcript, opened *opening) (c *conversation, earlier *reply, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if first := h.resent(here); first != nil {
		first.call.attach()
		return first.call, first.reply, nil
	}
	where := here.key.scope
	c = h.named[where]
	if where.call == "" {
		c, err = h.continued(where, prefixes, t)
	}
	here.opening = c == nil && err == nil
	if here.opening && opened == nil {
		return nil, nil, errUnprepared
	} else if here.opening {
		c, err = h.start(where, opened)
	}
	if err != nil {
		return nil, nil, err
	}
	c.attach()
	h.addPoint(c, here)
	return c, nil, nil
}

// addPoint drops the oldest points past either limit. The lock is held.
func (h *hub) addPoint(c *conversation, here *point) {
	here.call, c.history = c, append(c.history, here)
	h.points[here.key] = append(h.points[here.key], here)
	h.forget(c, len(c.history)-maxPoints)
	size := 0
	for i, p := range slices.Backward(c.history) {
		if _, end, _ := p.reply.state(); end != nil && end.fork != nil {
			size += len(end.fork.saved)
		}
		if size > maxForkBytes {
			h.forget(c, i)
			return
		}
	}
}

// resent returns the point of an earlier copy of a request. The lock is held.
func (h *hub) resent(here *point) *point {
	for _, p := range slices.Backward(h.points[here.key]) {
		switch {
		case p.answered != here.answered || p.result != here.result:
		case p.call.anonymous && p.repeatable():
			return p
		case p.call.anonymous:
			return nil
		case p.latest() && !p.answered && time.Since(p.at) > retryWindow && p.reply.silent():
			return nil
		case p.latest() || p.length < p.call.history[len(p.call.history)-1].length:
			return p // anything else is an earlier wording of the latest turn
		}
	}
	return nil
}

// continued returns the conversation with no id that a transcript goes on from,
// or nil. The lock is held.
func (h *hub) continued(where scope, prefixes []prefix, t transcript) (*conversation, error) {
	for i, start := range prefixes {
		candidates := h.points[pointKey{where, start.hash}]
		if len(candidates) == 0 {
			continue
		}
		before := start.of(t)
		n := t.since(before)
		amends := n.heard == "" && n.words != ""
		var best *point
		bestScore := -1
		for _, p := range candidates {
			_, end, _ := p.reply.state()
			latest := p.latest()
			switch {
			case i == 0 && (!latest || end == nil || !end.awaitsClient() || time.Since(p.at) > resendWindow):
				continue // the same transcript goes on only with the result of a client's tool
			case amends && (!latest || !p.repeatable() && (p.opening || !p.reply.silent())), !latest && (end == nil || end.fork == nil):
				continue
			}
			if score := p.fit(n.heard); score >= bestScore {
				best, bestScore = p, score
			}
		}
		switch {
		case best == nil:
		case best.latest():
			return best.call, nil
		default:
			return h.fork(best, before)
		}
	}
	return nil, nil
}

// fit prefers a point whose reply is what was heard, and then one that nobody has gone on from.
func (p *point) fit(heard string) (score int) {
	if strings.HasPrefix(p.reply.text(), heard) {
		score += 2
	}
	if p.latest() {
		score++
	}
	return score
}

// fork starts a conversation that has come as far as a point of another. The lock is held.
func (h *hub) fork(from *point, before transcript) (*conversation, error) {
	_, end, _ := from.reply.state()
	c, err := h.startFork(from.call, end.fork)
	if err != nil {
		return nil, err
	}
	c.inherited = &request{transcript: before, reply: from.reply}
	return c, nil
}

// forget drops a conversation's oldest points. The lock is held.
func (h *hub) forget(c *conversation, count int) {
	for ; count > 0; count-- {
		h.drop(c.history[0])
	}
}

func (h *hub) drop(p *point) {
	same := func(other *point) bool { return other == p }
	p.call.history = slices.DeleteFunc(p.call.history, same)
	h.points[p.key] = slices.DeleteFunc(h.points[p.key], same)
	if len(h.points[p.key]) == 0 {
		delete(h.points, p.key)
	}
}
