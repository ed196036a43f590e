package voice

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/callflow/callflow/internal/core/align"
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
	text string
	line int
	// opensLine: text starts with the space that parts two lines.
	opensLine bool
	// withTransfer: text is the last before a transfer, and goes in one frame with it.
	withTransfer bool
	speech       *interpreter.Speech
	event        *interpreter.Event
	// reported: the event has gone out, and a replay leaves it out.
	reported atomic.Bool
}

// An outcome is what follows the words of a reply.
type outcome struct {
	// superseded: a newer request cut the reply short.
	// moved: the call has gone to another server, which must be asked again.
	superseded, moved bool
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
	// held: a tool waits for the client's word that the caller's turn is complete.
	held bool
	// callID makes the ids of the client's tool calls, which are the same in a resend.
	callID string
	speech *interpreter.Speech
	// usedTool and fork let a conversation with no id be told from another.
	usedTool bool
	fork     *fork
}

// awaitsClient reports whether the client may come back with a tool's result, and no new words.
func (o *outcome) awaitsClient() bool { return o.held || o.transfer+o.digits+o.ended != "" }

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

// heardOf returns the start of the reply that a client's transcript accounts for,
// and whether that is all of it.
func (r *reply) heardOf(transcribed string) (heard string, whole bool) {
	pieces, _, _ := r.state()
	var lines []byte
	for _, p := range pieces {
		lines = append(lines, p.text...)
		if p.opensLine {
			lines[len(lines)-len(p.text)] = '\n'
		}
	}
	prefix, _ := align.Heard(string(lines), transcribed)
	return r.text()[:len(prefix)], !align.HasWords(string(lines[len(prefix):]))
}

// after returns the text that follows the reply's first bytes.
func (r *reply) after(offset int) (rest []*piece) {
	pieces, _, _ := r.state()
	for _, p := range pieces {
		switch text := p.text[min(max(offset, 0), len(p.text)):]; {
		case rest != nil:
			rest = append(rest, &piece{text: text, speech: p.speech, opensLine: p.opensLine})
		case strings.TrimSpace(text) != "":
			rest = append(rest, &piece{text: strings.TrimLeft(text, " "), speech: p.speech})
		}
		offset -= len(p.text)
	}
	return rest
}

// silent reports whether the reply is complete, and asks nothing of the client.
func (r *reply) silent() bool {
	_, end, _ := r.state()
	return end != nil && !end.superseded && !end.awaitsClient() && r.text() == ""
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
