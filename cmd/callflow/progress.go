package main

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// A progress tells someone who waits how far long work has come. On a terminal
// it keeps one line up to date; a log gets a line now and then. Quick work shows nothing.
type progress struct {
	w        io.Writer
	terminal bool

	mu    sync.Mutex
	due   time.Time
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

// show may be called as often as there is news, and from any goroutine.
func (p *progress) show(status string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	switch {
	case now.Before(p.due):
	case p.terminal:
		fmt.Fprint(p.w, eraseLine+status)
		p.shown = true
		p.due = now.Add(terminalInterval)
	default:
		fmt.Fprintln(p.w, status)
		p.due = now.Add(logInterval)
	}
}

// clear makes way for other output.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		fmt.Fprint(p.w, eraseLine)
		p.shown = false
	}
}
