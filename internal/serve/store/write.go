package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/riverqueue/river"
)

const writeTimeout = 30 * time.Second

// A Change is the next version of a thread, with all that must be stored together with it.
type Change struct {
	// Thread has the Version that was loaded plus one. Version 1 makes the thread.
	Thread   *Thread
	Events   []Event
	Receipts []Receipt
	Jobs     []Job
}

const (
	insertThread = `INSERT INTO threads (id, updated_at, status, version, sequence, state, session, agent_id, flow_version, tenant, user_id, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) ON CONFLICT DO NOTHING`
	updateThread = `UPDATE threads SET updated_at = $2, status = $3, version = $4, sequence = $5, state = $6, session = $7, agent_id = $8, flow_version = $9
		WHERE id = $1 AND version + 1 = $4`
	insertEvent   = `INSERT INTO events (thread_id, sequence, run_id, kind, data) VALUES ($1, $2, $3, $4, $5)`
	insertReceipt = `INSERT INTO receipts (thread_id, name, data) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`
)

// A save is a change as statements, the first of which must change a row for the rest to follow.
type save struct {
	statements []statement
	jobs       []river.InsertManyParams
	err        error
	done       chan struct{}
}

type statement struct {
	query string
	args  []any
}

// Save stores a change durably and as a whole, or returns ErrConflict and stores
// nothing. It finishes even if ctx ends, so that its outcome is known.
func (s *Store) Save(ctx context.Context, change Change) error {
	t := change.Thread
	sealer, err := s.threadSealer(t.ID)
	if err != nil {
		return err
	}
	claim := statement{updateThread, []any{t.ID, t.Updated.UnixMilli(), t.Status, t.Version, t.Sequence, sealer.seal(t.State), sealer.seal(t.Session),
		t.Agent, t.FlowVersion}}
	if t.Version == 1 {
		claim = statement{insertThread, append(claim.args, t.Tenant, t.User, t.Created.UnixMilli())}
	}
	one := &save{done: make(chan struct{})}
	for _, job := range change.Jobs {
		job.Tenant = t.Tenant
		one.jobs = append(one.jobs, job.insertion())
	}
	if s.postgres {
		one.statements = []statement{inOneStatement(claim, change, sealer)}
	} else {
		one.statements = rowByRow(claim, change, sealer)
	}
	s.commitAlone(ctx, one)
	if one.err == nil {
		s.watches.announce(t.ID, t.Version, t)
	}
	return one.err
}

// commitAlone finishes even if ctx ends. On SQLite it shares a transaction with those that come beside it.
func (s *Store) commitAlone(ctx context.Context, one *save) {
	ctx = context.WithoutCancel(ctx)
	if s.postgres {
		ctx, cancel := context.WithTimeout(ctx, writeTimeout)
		defer cancel()
		s.commit(ctx, []*save{one})
	} else {
		s.batch.add(one, func(saves []*save) { s.commit(ctx, saves) })
	}
	<-one.done
}

func rowByRow(claim statement, change Change, sealer sealer) []statement {
	statements, id := []statement{claim}, change.Thread.ID
	for _, e := range change.Events {
		statements = append(statements, statement{insertEvent, []any{id, e.Sequence, e.Run, e.Kind, sealer.seal(e.Data)}})
	}
	for _, r := range change.Receipts {
		statements = append(statements, statement{insertReceipt, []any{id, r.Name, sealer.seal(r.Data)}})
	}
	return statements
}

// inOneStatement spares PostgreSQL a round trip for each row.
func inOneStatement(claim statement, change Change, sealer sealer) statement {
	var sequences []int64
	var runs, kinds, names []string
	var events, receipts [][]byte
	for _, e := range change.Events {
		sequences = append(sequences, e.Sequence)
		runs = append(runs, e.Run)
		kinds = append(kinds, e.Kind)
		events = append(events, sealer.seal(e.Data))
	}
	for _, r := range change.Receipts {
		names, receipts = append(names, r.Name), append(receipts, sealer.seal(r.Data))
	}
	n := len(claim.args)
	return statement{fmt.Sprintf(`WITH claimed AS (%s RETURNING id),
		new_events AS (INSERT INTO events (thread_id, sequence, run_id, kind, data)
			SELECT * FROM claimed, unnest($%d::bigint[], $%d::text[], $%d::text[], $%d::bytea[])),
		new_receipts AS (INSERT INTO receipts (thread_id, name, data)
			SELECT * FROM claimed, unnest($%d::text[], $%d::bytea[]) ON CONFLICT DO NOTHING)
		SELECT id FROM claimed`, claim.query, n+1, n+2, n+3, n+4, n+5, n+6), append(claim.args, sequences, runs, kinds, events, names, receipts)}
}

// commit stores saves in one transaction. A conflict fails only its own save.
func (s *Store) commit(ctx context.Context, saves []*save) {
	var jobs []river.InsertManyParams
	err := s.transact(ctx, func(tx *sql.Tx) error {
		for _, one := range saves {
			one.err = one.run(ctx, tx)
			if one.err == nil {
				jobs = append(jobs, one.jobs...)
			} else if !errors.Is(one.err, ErrConflict) {
				return one.err
			}
		}
		if len(jobs) == 0 {
			return nil
		}
		_, err := s.jobs.InsertManyFastTx(ctx, tx, jobs)
		return err
	})
	if len(jobs) > 0 {
		s.jobsReady.signal()
	}
	for _, one := range saves {
		if err != nil {
			one.err = err
		}
		close(one.done)
	}
}

func (one *save) run(ctx context.Context, tx *sql.Tx) error {
	for i, statement := range one.statements {
		result, err := tx.ExecContext(ctx, statement.query, statement.args...)
		if i == 0 {
			err = changedRow(result, err, ErrConflict)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A batch gathers the saves that arrive while SQLite's one writer is busy, so
// that they share a transaction and its wait for the disk.
type batch struct {
	writing sync.Mutex
	mu      sync.Mutex
	saves   []*save
}

// add has the first save of a batch commit them all.
func (b *batch) add(one *save, commit func([]*save)) {
	b.mu.Lock()
	b.saves = append(b.saves, one)
	first := len(b.saves) == 1
	b.mu.Unlock()
	if !first {
		return
	}
	b.writing.Lock()
	defer b.writing.Unlock()
	b.mu.Lock()
	saves := b.saves
	b.saves = nil
	b.mu.Unlock()
	commit(saves)
}

// Delete removes one owner's thread with all that it holds, or returns ErrNotFound.
func (s *Store) Delete(ctx context.Context, tenant, user, id string) error {
	return s.deleteThread(ctx, id, `tenant = $2 AND user_id = $3`, tenant, user)
}

// deleteThread takes a condition whose parameters start at $2.
func (s *Store) deleteThread(ctx context.Context, id, condition string, args ...any) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	err := s.transact(ctx, func(tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, `DELETE FROM threads WHERE id = $1 AND `+condition, append([]any{id}, args...)...)
		if err := changedRow(result, err, ErrNotFound); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM events WHERE thread_id = $1`, id); err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM receipts WHERE thread_id = $1`, id)
		return err
	})
	if err == nil {
		s.watches.end(id)
	}
	return err
}

// SaveFlow keeps one version of a flow for good.
func (s *Store) SaveFlow(ctx context.Context, version string, data []byte) error {
	insert, err := s.flowStatement(version, data)
	if err == nil {
		_, err = s.writer.ExecContext(ctx, insert.query, insert.args...)
	}
	return err
}

func (s *Store) flowStatement(version string, data []byte) (statement, error) {
	sealer, err := newSealer(s.dataKey, "flow "+version)
	if err != nil {
		return statement{}, err
	}
	return statement{`INSERT INTO flows (version, data) VALUES ($1, $2) ON CONFLICT DO NOTHING`, []any{version, sealer.seal(data)}}, nil
}
