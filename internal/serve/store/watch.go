package store

import (
	"context"
	"database/sql"
	"sync"
)

// A Watch follows one thread. A save in this process wakes it at once. One by
// another replica is found by a single query for all the watched threads.
type Watch struct {
	store *Store
	id    string

	// These are guarded by the store's watches.mu.
	users   int
	version int64
	latest  *Thread // of that version, if this process saved it
	deleted bool
	changed chan struct{}
}

type watches struct {
	mu   sync.Mutex
	byID map[string]*Watch
}

// Watch starts to follow a thread, which need not exist yet. The caller closes it.
func (s *Store) Watch(id string) *Watch {
	all := &s.watches
	all.mu.Lock()
	defer all.mu.Unlock()
	w := all.byID[id]
	if w == nil {
		if all.byID == nil {
			all.byID = map[string]*Watch{}
		}
		w = &Watch{store: s, id: id, changed: make(chan struct{})}
		all.byID[id] = w
	}
	w.users++
	return w
}

// Close ends one use of the watch.
func (w *Watch) Close() {
	all := &w.store.watches
	all.mu.Lock()
	defer all.mu.Unlock()
	w.users--
	if w.users == 0 && !w.deleted {
		delete(all.byID, w.id)
	}
}

// After waits for a version of the thread that is newer than seen. It returns
// ErrNotFound once the thread has been deleted.
func (w *Watch) After(ctx context.Context, seen *Thread) (*Thread, error) {
	w.store.watches.announce(w.id, seen.Version, seen)
	for {
		w.store.watches.mu.Lock()
		now := *w
		w.store.watches.mu.Unlock()
		switch {
		case now.deleted:
			return nil, ErrNotFound
		case now.version > seen.Version && now.latest != nil:
			return now.latest, nil
		case now.version > seen.Version:
			return w.store.Load(ctx, w.id)
		}
		select {
		case <-now.changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (all *watches) announce(id string, version int64, thread *Thread) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if w := all.byID[id]; w != nil && version > w.version {
		close(w.changed)
		w.version = version
		w.latest = thread
		w.changed = make(chan struct{})
	}
}

func (all *watches) end(id string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if w := all.byID[id]; w != nil {
		w.deleted = true
		close(w.changed)
		delete(all.byID, id)
	}
}

// pollWatches finds what other processes have done to the watched threads.
func (s *Store) pollWatches(ctx context.Context) error {
	var ids []string
	s.watches.mu.Lock()
	for id, w := range s.watches.byID {
		if w.version > 0 { // known to have existed
			ids = append(ids, id)
		}
	}
	s.watches.mu.Unlock()
	if len(ids) == 0 {
		return nil
	}
	among, list := s.among("$1", ids)
	found := make(map[string]bool, len(ids))
	err := s.query(ctx, `SELECT id, version FROM threads WHERE id `+among, []any{list}, func(rows *sql.Rows) error {
		var id string
		var version int64
		err := rows.Scan(&id, &version)
		found[id] = true
		s.watches.announce(id, version, nil)
		return err
	})
	for _, id := range ids {
		if err == nil && !found[id] {
			s.watches.end(id)
		}
	}
	return err
}
