package main

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/callflow/callflow/nodes"
)

// A progress tells someone who waits how far long work has come. On a terminal
// it keeps one line up to date; a log gets a line now and then. Quick work shows nothing.
type progress struct {
	w        io.Writer
	terminal bool

	mu  sync.Mutex
	due time.Time
	// news is the status that is still to be shown.
	news  string
	shown bool
}

const (
	progressAfter    = time.Second
	terminalInterval = 100 * time.Millisecond
	logInterval      = 10 * time.Second
	eraseLine        = "\r\x1b[K"
)

func newProgress(w io.Writer) *progress {
	p := &progress{w: w, terminal: isTerminal(w), due: time.Now().Add(logInterval)}
	if p.terminal {
		p.due = time.Now().Add(progressAfter)
	}
	return p
}

// show may be called as often as there is news, and from any goroutine. News
// that comes too soon is shown when its time has come, so a long wait has a line too.
func (p *progress) show(status string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.news == "" {
		time.AfterFunc(time.Until(p.due), p.print)
	}
	p.news = status
}

func (p *progress) print() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.news == "" || time.Now().Before(p.due) {
		return // cleared, or shown by an earlier timer
	}
	if p.terminal {
		fmt.Fprint(p.w, eraseLine+p.news)
		p.shown = true
		p.due = time.Now().Add(terminalInterval)
	} else {
		fmt.Fprintln(p.w, p.news)
		p.due = time.Now().Add(logInterval)
	}
	p.news = ""
}

// clear makes way for other output.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.news = ""
	if p.shown {
		fmt.Fprint(p.w, eraseLine)
		p.shown = false
	}
}

// A watchedModel shows progress at each request, for work that mostly waits on a model.
type watchedModel struct {
	nodes.Model
	waiting  *progress
	status   string
	requests atomic.Int64
}

func (m *watchedModel) Complete(ctx context.Context, request *nodes.ModelRequest, onText func(string)) (nodes.ModelReply, error) {
	m.waiting.show(fmt.Sprintf("%s: request %d to the model", m.status, m.requests.Add(1)))
	return m.Model.Complete(ctx, request, onText)
}
