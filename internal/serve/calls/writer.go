package calls

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/callflow/callflow/internal/serve/store"
)

const (
	// maxBatch is how many calls share a transaction, and its wait for the disk.
	maxBatch     = 128
	writeTimeout = 10 * time.Second
	retryAfter   = 250 * time.Millisecond
)

// A writer commits the journals that have changed. Each is in one batch at a time, with only its latest state.
type writer struct {
	store   *store.Store
	log     *slog.Logger
	wake    chan struct{}
	mayWarn *rate.Limiter

	mu  sync.Mutex
	due []*Journal
	// unwritten counts the journals that are due, being written, or waiting to be tried again.
	unwritten int
}

func (w *writer) add(j *Journal) {
	w.mu.Lock()
	w.unwritten++
	w.mu.Unlock()
	w.again(j)
}

func (w *writer) again(j *Journal) {
	w.mu.Lock()
	w.due = append(w.due, j)
	w.mu.Unlock()
	w.signal()
}

func (w *writer) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *writer) next() []*Journal {
	w.mu.Lock()
	defer w.mu.Unlock()
	batch := slices.Clone(w.due[:min(len(w.due), maxBatch)])
	w.due = slices.Delete(w.due, 0, len(batch))
	if len(w.due) > 0 {
		w.signal()
	}
	return batch
}

func (w *writer) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.wake:
		}
		for !w.store.Reachable() && ctx.Err() == nil {
			time.Sleep(retryAfter)
		}
		if batch := w.next(); len(batch) > 0 {
			w.write(ctx, batch)
		}
	}
}

func (w *writer) write(ctx context.Context, batch []*Journal) {
	changes, notes := make([]*store.CallChange, len(batch)), make([]func(), len(batch))
	for i, j := range batch {
		changes[i], notes[i] = j.change()
	}
	attempt, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	lost, err := w.store.SaveCalls(attempt, changes)
	for i, j := range batch {
		switch {
		case err == nil:
			w.settle(j, lost[i], notes[i])
		case len(batch) > 1 && w.store.Reachable() && attempt.Err() == nil:
			w.write(ctx, []*Journal{j}) // one call's fault must not hold up the rest
		default:
			time.AfterFunc(retryAfter, func() { w.again(j) })
		}
	}
	if err != nil && ctx.Err() == nil && w.mayWarn.Allow() {
		w.log.Warn("calls cannot be stored for now, and go on from memory", "error", err)
	}
}

func (w *writer) settle(j *Journal, lost bool, noteStored func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if lost {
		j.lose()
	} else {
		noteStored()
	}
	if j.stored < j.live.Version && !j.isLost() {
		w.again(j)
		return
	}
	j.queued = false
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unwritten--
}

// flush waits for all to be written, and returns how many are not.
func (w *writer) flush(limit time.Duration) int {
	for deadline := time.Now().Add(limit); ; time.Sleep(5 * time.Millisecond) {
		w.mu.Lock()
		unwritten := w.unwritten
		w.mu.Unlock()
		if unwritten == 0 || time.Now().After(deadline) {
			return unwritten
		}
	}
}

// change returns what is to be committed, and what to call, with the lock held, once it is.
func (j *Journal) change() (*store.CallChange, func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	sent, versions := j.unstored, j.keeper.env.Versions
	change := &store.CallChange{Live: j.live, First: j.stored == 0, Flows: map[string][]byte{}, Webhooks: sent.webhooks, Jobs: sent.jobs}
	if j.rowSince > j.stored {
		change.Call = new(j.row)
	}
	for _, agent := range sent.agents {
		if data := versions.Unstored(agent); data != nil {
			change.Flows[agent.Version] = data
		}
	}
	reached := make([]int, len(j.tapes))
	for i, t := range j.tapes {
		reached[i] = t.addTo(change)
	}
	return change, func() {
		for _, agent := range sent.agents {
			versions.NoteStored(agent)
		}
		for i, upTo := range reached {
			j.tapes[i].noteStored(upTo)
		}
		j.unstored = unstored{after(j.unstored.agents, sent.agents), after(j.unstored.webhooks, sent.webhooks), after(j.unstored.jobs, sent.jobs)}
		j.noteStored(change.Live.Version)
	}
}

// after returns what has been added to a list since it was sent.
func after[T any](list, sent []T) []T { return append([]T(nil), list[len(sent):]...) }

func (j *Journal) noteStored(version int64) {
	j.stored = version
	if version == j.live.Version {
		j.live.State, j.row.Summary = nil, nil // an idle call need not hold them twice
	}
	if j.progress != nil {
		close(j.progress)
		j.progress = nil
	}
}
