package threads

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/interpreter"
)

var errNoThread = api.Errorf(http.StatusNotFound, "thread_not_found", "there is no thread with this conversationKey")

// An edit is one attempt to change a thread. It has no effect outside until it
// is committed, so it can be thrown away and made again.
type edit struct {
	*snapshot
	s   *service
	ctx context.Context
	now time.Time

	flow    *flow.Flow
	session *interpreter.Session // restored on first use
	change  store.Change
	changed bool
	// newPause says that the client has something new to answer.
	newPause bool
	finished []run
	// err is the first fault. Once it is set the session is left alone, and nothing is stored.
	err error
}

// find loads a caller's thread. Anyone else's looks like none.
func (s *service) find(ctx context.Context, caller api.Caller, id string) (*store.Thread, error) {
	if err := checkKey(id); err != nil {
		return nil, err
	}
	row, err := s.Store.Load(ctx, id)
	if errors.Is(err, store.ErrNotFound) || row != nil && (row.Tenant != caller.Tenant || row.User != caller.User) {
		return nil, errNoThread
	}
	return row, err
}

func checkKey(id string) error {
	if id == "" {
		return api.Invalid("conversationKey is required; it is the threadId from create-thread")
	} else if !api.IsName(id) {
		return errNoThread
	}
	return nil
}

// updateOwn is [service.update] for a request. With no change it only reads.
func (s *service) updateOwn(ctx context.Context, caller api.Caller, id string, change func(*edit) error) (*snapshot, error) {
	row, err := s.find(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	t, err := s.update(ctx, row, change)
	return t, orNoThread(err)
}

func orNoThread(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return errNoThread
	}
	return err
}

// update applies a change to the thread's latest version, of which row is the
// first guess. Deadlines that have passed come first, in a commit of their own,
// so that no answer depends on how promptly their job runs.
func (s *service) update(ctx context.Context, row *store.Thread, change func(*edit) error) (*snapshot, error) {
	for {
		t, err := decodeState(row)
		if err != nil {
			return nil, err
		}
		e := s.newEdit(ctx, t)
		expired := e.expire()
		if !expired && change != nil {
			if err := change(e); err != nil {
				return nil, cmp.Or(e.err, err)
			}
		}
		switch err := e.commit(); {
		case errors.Is(err, store.ErrConflict):
			row, err = s.Store.Load(ctx, row.ID)
			if err != nil {
				return nil, err
			}
		case err == nil && expired:
			row = e.row
		default:
			return e.snapshot, err
		}
	}
}

func (s *service) newEdit(ctx context.Context, t *snapshot) *edit {
	next := *t.row
	t.row = &next
	return &edit{snapshot: t, s: s, ctx: ctx, now: time.Now().UTC().Truncate(time.Millisecond)}
}

func (e *edit) fail(err error) { e.err = cmp.Or(e.err, err) }

func (e *edit) commit() error {
	if !e.changed || e.err != nil {
		return e.err
	}
	e.advanceRuns()
	if e.session != nil {
		var err error
		e.row.Session, err = e.session.Save()
		e.fail(err)
	}
	e.row.State = e.encode(&e.state)
	e.row.Status = string(cmp.Or(e.Run.Status, statusIdle))
	e.row.Version = e.row.Version + 1
	e.row.Updated = e.now
	e.change.Thread = e.row
	if e.err != nil {
		return e.err
	}
	if err := e.s.Store.Save(e.ctx, e.change); err != nil {
		return err
	}
	for _, r := range e.finished {
		e.s.runs.WithLabelValues(string(r.Status)).Observe(e.now.Sub(r.Began).Seconds())
	}
	return nil
}

func (e *edit) encode(value any) []byte {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	e.fail(encoder.Encode(value))
	return bytes.TrimSuffix(encoded.Bytes(), []byte("\n"))
}

// restore reports whether the session can be used.
func (e *edit) restore() bool {
	if e.session == nil && e.err == nil {
		e.flow, e.err = e.s.flowOf(e.ctx, e.row.FlowVersion)
		if e.err == nil {
			e.session, e.err = interpreter.Restore(e.s.Variables.Fix(e.flow), e.row.Session)
		}
	}
	return e.err == nil
}

// log appends an event, by default of the current run.
func (e *edit) log(entry event) {
	e.changed = true
	e.row.Sequence++
	entry.Sequence = e.row.Sequence
	entry.CreatedAt = e.now
	entry.RunID = cmp.Or(entry.RunID, e.Run.ID)
	kind := kindOther
	switch entry.Type {
	case eventMessage, eventCallCompleted:
		kind = kindMessage
	case eventRunCompleted, eventRunFailed, eventRunCancelled:
		kind = kindRunEnd
	}
	e.change.Events = append(e.change.Events, store.Event{Sequence: entry.Sequence, Run: entry.RunID, Kind: kind, Data: e.encode(&entry)})
}

func (e *edit) enqueue(job store.Job) {
	job.Thread = e.row.ID
	e.change.Jobs = append(e.change.Jobs, job)
}

// note stores a receipt. The first of a name stands.
func (e *edit) note(name string, r receipt) {
	e.changed = true
	e.change.Receipts = append(e.change.Receipts, store.Receipt{Name: name, Data: e.encode(&r)})
}

// receipt returns a receipt that has been committed, or nil.
func (e *edit) receipt(name string) *receipt {
	data, err := e.s.Store.Receipt(e.ctx, e.row.ID, name)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	found := &receipt{}
	e.fail(err)
	if err == nil {
		e.fail(json.Unmarshal(data, found))
	}
	return found
}
