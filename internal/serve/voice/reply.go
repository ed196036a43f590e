package voice

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/callflow/callflow/interpreter"
)

// A reply is the answer to one request. The conversation writes it without
// waiting for any client, and any number of requests may read it, so a resent
// request costs the flow nothing.
type reply struct {
	mu      sync.Mutex
	pieces  []*piece
	outcome *outcome
	// changed is closed, and replaced, at each write.
	changed chan struct{}
}

// A piece is text to say, or an event about a tool.
type piece struct {
	text   string
	speech *interpreter.Speech
	event  *interpreter.Event
	// reported: the event has gone out, and a replay leaves it out.
	reported atomic.Bool
}

// An outcome is what follows the words of a reply.
type outcome struct {
	// superseded: a newer request cut the reply short.
	superseded bool
	// troubled: the call reported a problem, such as a model that failed.
	troubled bool
	node     string
	// ended is the reason for which the call is over, and hangUp asks the client to end it.
	ended  string
	hangUp bool
	// transfer is a number, and showCaller shows it the caller's.
	transfer   string
	showCaller bool
	digits     string
	speech     *interpreter.Speech
	// usedTool and session let a conversation with no id be told from another.
	usedTool bool
	session  *interpreter.Session
}

func newReply() *reply { return &reply{changed: make(chan struct{})} }

func (r *reply) write(p *piece, end *outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if p != nil {
		r.pieces = append(r.pieces, p)
	}
	r.outcome = end
	close(r.changed)
	r.changed = make(chan struct{})
}

// state returns the pieces so far, and the outcome if there is one yet.
func (r *reply) state() ([]*piece, *outcome, <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.pieces, r.outcome, r.changed
}

// text returns the words so far.
func (r *reply) text() string {
	pieces, _, _ := r.state()
	var text []byte
	for _, p := range pieces {
		text = append(text, p.text...)
	}
	return string(text)
}

// follow passes on each piece from the given one, as it comes, and returns the outcome.
func (r *reply) follow(ctx context.Context, from int, each func(*piece) error) (*outcome, error) {
	for {
		pieces, end, changed := r.state()
		for ; from < len(pieces); from++ {
			if err := each(pieces[from]); err != nil {
				return nil, err
			}
		}
		if end != nil {
			return end, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}
