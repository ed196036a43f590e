package store

import (
	"context"
	"database/sql"
	"math"
	"time"
)

// A Thread is one version of a conversation. Once saved or loaded it may be
// shared, so change only a copy.
type Thread struct {
	ID, Tenant, User string
	// Agent and FlowVersion are empty for a plain assistant.
	Agent, FlowVersion string
	Created, Updated   time.Time
	Status             string
	// Version counts the saves. Sequence is the number of the last event.
	Version, Sequence int64
	State, Session    []byte
}

// An Event is an entry of a thread's log.
type Event struct {
	Sequence  int64
	Run, Kind string
	Data      []byte
}

// A Receipt is a note, by name, of something that must not be done twice.
type Receipt struct {
	Name string
	Data []byte
}

const threadColumns = `id, tenant, user_id, agent_id, flow_version, created_at, updated_at, status, version, sequence`

func (t *Thread) columns() []any {
	return []any{&t.ID, &t.Tenant, &t.User, &t.Agent, &t.FlowVersion, millis{&t.Created}, millis{&t.Updated}, &t.Status, &t.Version, &t.Sequence}
}

func (s *Store) threadSealer(id string) (sealer, error) { return newSealer(s.dataKey, "thread "+id) }

// Load returns the latest version of a thread, whoever owns it.
func (s *Store) Load(ctx context.Context, id string) (*Thread, error) {
	sealer, err := s.threadSealer(id)
	if err != nil {
		return nil, err
	}
	t := &Thread{}
	err = s.get(ctx, `SELECT `+threadColumns+`, state, session FROM threads WHERE id = $1`, []any{id}, append(t.columns(), &t.State, &t.Session)...)
	if err != nil {
		return nil, err
	}
	return t, sealer.open(&t.State, &t.Session)
}

// List returns one owner's threads without their state, newest first, starting
// after the given thread if that is not nil. Of that it reads Created and ID.
func (s *Store) List(ctx context.Context, tenant, user string, after *Thread, limit int) (threads []Thread, err error) {
	created, id := int64(math.MaxInt64), ""
	if after != nil {
		created, id = after.Created.UnixMilli(), after.ID
	}
	err = s.query(ctx, `SELECT `+threadColumns+` FROM threads WHERE tenant = $1 AND user_id = $2 AND (created_at, id) < ($3, $4)
		ORDER BY created_at DESC, id DESC LIMIT $5`, []any{tenant, user, created, id, limit}, func(rows *sql.Rows) error {
		threads = append(threads, Thread{})
		return rows.Scan(threads[len(threads)-1].columns()...)
	})
	return threads, err
}

// A Selection picks a thread's events that are numbered above After and up to Through.
type Selection struct {
	After, Through int64
	// Run and Kind match every event if they are empty.
	Run, Kind string
	Limit     int
	// Bytes, if not zero, ends the page with the event that reaches this size.
	Bytes int
	// Backward starts from the newest.
	Backward bool
}

// Events returns part of a thread's log.
func (s *Store) Events(ctx context.Context, thread string, pick Selection) (events []Event, err error) {
	sealer, err := s.threadSealer(thread)
	if err != nil {
		return nil, err
	}
	const from = `SELECT sequence, run_id, kind, data FROM events WHERE thread_id = $1 AND sequence > $2 AND sequence <= $3
		AND ($4 = '' OR run_id = $4) AND ($5 = '' OR kind = $5) ORDER BY sequence`
	query := from + ` LIMIT $6`
	if pick.Backward {
		query = from + ` DESC LIMIT $6`
	}
	size := 0
	err = s.query(ctx, query, []any{thread, pick.After, pick.Through, pick.Run, pick.Kind, pick.Limit}, func(rows *sql.Rows) error {
		var e Event
		if err := rows.Scan(&e.Sequence, &e.Run, &e.Kind, &e.Data); err != nil {
			return err
		}
		err := sealer.open(&e.Data)
		events = append(events, e)
		size += len(e.Data)
		if err == nil && pick.Bytes > 0 && size >= pick.Bytes {
			return errEnough
		}
		return err
	})
	return events, err
}

// Receipt returns a thread's note of this name, or ErrNotFound.
func (s *Store) Receipt(ctx context.Context, thread, name string) ([]byte, error) {
	return s.getSealed(ctx, "thread "+thread, `SELECT data FROM receipts WHERE thread_id = $1 AND name = $2`, thread, name)
}

// Flow returns what [Store.SaveFlow] kept, or ErrNotFound.
func (s *Store) Flow(ctx context.Context, version string) ([]byte, error) {
	return s.getSealed(ctx, "flow "+version, `SELECT data FROM flows WHERE version = $1`, version)
}

func (s *Store) getSealed(ctx context.Context, owner, query string, args ...any) (data []byte, err error) {
	sealer, err := newSealer(s.dataKey, owner)
	if err != nil {
		return nil, err
	}
	if err := s.get(ctx, query, args, &data); err != nil {
		return nil, err
	}
	err = sealer.open(&data)
	return data, err
}
