package ahead

import (
	"context"
	"sync"

	"github.com/callflow/callflow/nodes"
)

// A flight is a request under way. Its text waits until somebody follows it.
type flight struct {
	folding folding
	cancel  context.CancelFunc
	// arrived holds a token while there may be new pieces; done is closed at the end.
	arrived, done chan struct{}

	mu     sync.Mutex
	pieces []string

	reply nodes.ModelReply
	err   error
}

func newFlight(sent folding, cancel context.CancelFunc) *flight {
	return &flight{folding: sent, cancel: cancel, arrived: make(chan struct{}, 1), done: make(chan struct{})}
}

func (f *flight) run(ctx context.Context, model nodes.Model, request *nodes.ModelRequest, streams bool) {
	defer close(f.done)
	var onText func(string)
	if streams {
		onText = f.keep
	}
	f.reply, f.err = model.Complete(ctx, request, onText)
}

func (f *flight) keep(piece string) {
	f.mu.Lock()
	f.pieces = append(f.pieces, piece)
	f.mu.Unlock()
	select {
	case f.arrived <- struct{}{}:
	default:
	}
}

func (f *flight) take() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	pieces := f.pieces
	f.pieces = nil
	return pieces
}

// follow passes on the text so far, and the rest as it comes. The end of ctx cancels the request.
func (f *flight) follow(ctx context.Context, onText func(string)) (nodes.ModelReply, error) {
	defer context.AfterFunc(ctx, f.cancel)()
	for finished := false; !finished; {
		select {
		case <-f.arrived:
		case <-f.done:
			finished = true
		}
		for _, piece := range f.take() {
			if onText != nil {
				onText(piece)
			}
		}
	}
	return f.reply, f.err
}

func (f *flight) hasEnded() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

func (f *flight) hasFailed() bool { return f.hasEnded() && f.err != nil }
