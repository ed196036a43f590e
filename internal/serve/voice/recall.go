package voice

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/serve/calls"
	"github.com/callflow/callflow/interpreter"
)

// How long a request waits for the server that holds its call, if that is alive, to store more of it.
const (
	waitForTurn           = 30 * time.Second
	waitForBackgroundTool = 2 * time.Second
	waitForWrite          = time.Second
	// A call that is not stored yet is waited for briefly after one turn, as
	// that is also how a call opens whose platform has said its own greeting.
	waitForFirstWrite = 30 * time.Millisecond
)

// recall makes sure that what this server holds of a call is the latest, and takes the call from the store if not.
// salt is that of a call with no id.
func (h *hub) recall(ctx context.Context, where scope, t transcript, salt []byte) error {
	if !h.keeper.Durable() || h.holds(ctx, where, t, salt) {
		return nil
	}
	search := calls.Search{WithRecord: h.options.RecordDir != "", Patience: func(saved []byte) time.Duration { return patience(saved, t) }}
	if where.call != "" {
		search.Name = where.name()
	}
	// A call with no id is found by its latest write, which may still be under way.
	if where.call != "" || len(t) > 2 {
		search.FirstWriteWait = firstWriteWait(t)
	}
	if where.call == "" {
		search.Points = h.pointsBefore(ctx, where, t, salt)
	}
	_, err, _ := h.recalling.Do(search.Name+strings.Join(search.Points, ""), func() (any, error) {
		if h.holds(ctx, where, t, salt) { // another request has been faster
			return nil, nil
		}
		taken, err := h.keeper.Take(h.ctx, search)
		if err != nil || taken == nil {
			return nil, err
		}
		return nil, h.adopt(where, taken, salt)
	})
	switch {
	case errors.Is(err, calls.ErrUnknown) && len(t) <= 2:
		return nil // it is most likely new. If not, its first write fails, and no tool runs before that
	case err != nil && !errors.Is(err, calls.ErrUnknown) && !errors.Is(err, errDraining):
		h.env.Log.Error("a stored call cannot be resumed", "agent", where.agent, "call", where.call, "error", err)
		return errUnresumable
	}
	return err
}

// pointsBefore returns where a call with no id may stand in the store, the likeliest first.
func (h *hub) pointsBefore(ctx context.Context, where scope, t transcript, salt []byte) (points []string) {
	for length := len(t); length > 0 && length >= len(t)-2; length-- {
		points = append(points, storedPoint(where, salt, t[:length]))
	}
	opening := prefixesOf(nil, salt)
	if len(t) <= 2 && !t[0].user && !h.holdsAny(ctx, where, opening) {
		points = append(points, storedPoint(where, salt, nil))
	}
	return points
}

func firstWriteWait(t transcript) time.Duration {
	switch {
	case len(t) > 2:
		return waitForWrite / 2
	case len(t) == 2:
		return waitForFirstWrite
	default:
		return 0
	}
}

// holds reports whether the store need not be asked.
func (h *hub) holds(ctx context.Context, where scope, t transcript, salt []byte) bool {
	if where.call != "" {
		return h.holdsAny(ctx, where, nil)
	}
	// Most calls open alike, so to hold one that has only opened says nothing.
	return len(t) == 0 || h.holdsAny(ctx, where, slices.DeleteFunc(prefixesOf(t, salt), func(p prefix) bool { return p.index < 0 }))
}

// holdsAny looks for the call by its id, or else by prefixes. It drops one that another server has taken.
func (h *hub) holdsAny(ctx context.Context, where scope, prefixes []prefix) bool {
	h.mu.Lock()
	c := h.named[where]
	for _, start := range prefixes {
		if points := h.points[pointKey{where, start.hash}]; c == nil && len(points) > 0 {
			c = points[len(points)-1].call
		}
	}
	h.mu.Unlock()
	if c == nil || c.journal.Held(ctx) {
		return c != nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.unlist(c)
	return false
}

func patience(saved []byte, t transcript) time.Duration {
	s := readSaved(saved)
	switch last := s.request(); {
	case s.Open:
		return waitForTurn
	case s.Acting:
		return waitForBackgroundTool
	case len(missedTurns(last, t)) > 0:
		return waitForWrite
	default:
		return 0
	}
}

// storedPoint is what finds a call with no id whose last request had this transcript.
func storedPoint(where scope, salt []byte, t transcript) string {
	if where.call != "" {
		return ""
	}
	var point strings.Builder
	point.WriteString(where.name() + string(salt))
	for _, u := range t {
		point.WriteString("\n" + strconv.FormatBool(u.user))
		for word := range strings.FieldsSeq(u.text) {
			point.WriteString(" " + plain(word))
		}
	}
	hash := sha256.Sum256([]byte(point.String()))
	return string(hash[:])
}

// adopt goes on with a stored call. One that is over only answers late requests.
func (h *hub) adopt(where scope, taken *calls.Taken, salt []byte) error {
	s := readSaved(taken.Conversation)
	c := h.newConversation(where, taken.ID, taken.Agent, taken.Journal)
	c.adopted, c.active = true, taken.Active
	c.last, c.outcome = s.request(), s.outcome()
	c.last.point = storedPoint(where, salt, c.last.transcript)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ctx.Err() != nil {
		return errDraining
	}
	if c.last.reply != nil && c.channel == channelOpenAI {
		here := newPoint(where, prefixesOf(c.last.transcript, salt)[0], c.last)
		here.at = taken.Active
		h.addPoint(c, here)
	}
	if taken.Journal == nil {
		c.reason, c.left = taken.Reason, time.Now()
		close(c.done)
		if !c.anonymous {
			h.named[where] = c
		}
		h.linger(c)
		return nil
	}
	var err error
	c.call, err = interpreter.Resume(c.ctx, h.env.Variables.Fix(c.agent.Flow), taken.Saved, c.newLeg(taken.Record))
	if err != nil {
		h.unlist(c)
		return err
	}
	c.restore(&s)
	if s.Open && c.channel == channelRetell {
		c.delivery = unfinishedDelivery(c.last.reply, s.ResponseID, len(s.Pieces))
	}
	c.log().Info("call resumed", "version", c.agent.Version, "node", c.outcome.node)
	h.register(c)
	return nil
}
