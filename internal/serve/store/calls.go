package store

import (
	"context"
	"database/sql"
	"time"
)

// A Stage is how far a call has come.
type Stage int

// The stages, in order. Their numbers are stored.
const (
	StageLive Stage = iota
	StageEnded
	StageReported
	StageAnalysed
	StageDone
)

// A Call is a voice call as it is kept. The store reads neither Summary nor Pending.
type Call struct {
	// Key is the store's own id. ID is the client's, which may be used again.
	Key, Tenant, ID, Agent string
	// Listed is false for a call that is stored only until it has been reported.
	Listed bool
	Stage  Stage
	// Expires is zero unless the call is to go before others of its age.
	Started, Ended, Expires time.Time
	Reason                  string
	// From and To are stored as hashes, to be searched for, and are not read back.
	From, To string
	Summary  []byte
	// Pending is what the work after the call needs.
	Pending []byte
}

const callColumns = `call_key, tenant, call_id, agent_id, listed, stage, started_at, ended_at, expires_at, reason, summary`

func (c *Call) columns() []any {
	return []any{&c.Key, &c.Tenant, &c.ID, &c.Agent, &c.Listed, &c.Stage, millis{&c.Started}, millis{&c.Ended}, millis{&c.Expires}, &c.Reason, &c.Summary}
}

func (s *Store) upsertCall(c *Call, sealer sealer) statement {
	expires := millisOf(c.Expires)
	if !c.Listed {
		expires = 1
	}
	return statement{`INSERT INTO calls VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14) ON CONFLICT (call_key) DO UPDATE
		SET stage = $6, ended_at = $8, expires_at = CASE WHEN calls.listed THEN $9 ELSE 1 END, reason = $10,
		from_hash = $11, to_hash = $12, summary = $13, pending = $14 WHERE calls.stage = 0`, []any{
		c.Key, c.Tenant, c.ID, c.Agent, c.Listed, c.Stage, millisOf(c.Started), millisOf(c.Ended), expires, c.Reason,
		s.Hash(c.From), s.Hash(c.To), sealer.seal(c.Summary), sealer.seal(c.Pending),
	}}
}

// Call returns a call with its pending work, whoever owns it, or ErrNotFound.
func (s *Store) Call(ctx context.Context, key string) (*Call, error) {
	c := &Call{}
	if err := s.get(ctx, `SELECT `+callColumns+`, pending FROM calls WHERE call_key = $1`, []any{key}, append(c.columns(), &c.Pending)...); err != nil {
		return nil, err
	}
	return c, s.openOfCall(key, &c.Summary, &c.Pending)
}

// Record returns the parts of a call's records, in order.
func (s *Store) Record(ctx context.Context, key string) ([]Part, error) {
	parts, err := s.Records(ctx, []string{key})
	return parts[key], err
}

// Records is Record for several calls, by their keys.
func (s *Store) Records(ctx context.Context, keys []string) (map[string][]Part, error) {
	among, list := s.among("$1", keys)
	parts := map[string][]Part{}
	var current sealer
	err := s.query(ctx, `SELECT call_key, leg, start, data FROM record_parts WHERE call_key `+among+` ORDER BY call_key, leg, start`, []any{list}, func(rows *sql.Rows) error {
		var key string
		var part Part
		err := rows.Scan(&key, &part.Leg, &part.Start, &part.Data)
		if err == nil && parts[key] == nil {
			current, err = s.callSealer(key)
		}
		if err == nil {
			err = current.open(&part.Data)
		}
		parts[key] = append(parts[key], part)
		return err
	})
	return parts, err
}

// An Advance takes a call that is over to its next stage.
type Advance struct {
	// Call has the new Stage, Summary, Pending, From and To.
	Call       *Call
	From       Stage
	DropRecord bool
	Webhooks   []Webhook
	Jobs       []CallJob
}

// Advance returns ErrConflict if the call is no longer at the stage, or has been deleted.
func (s *Store) Advance(ctx context.Context, next Advance) error {
	c := next.Call
	sealer, err := s.callSealer(c.Key)
	if err != nil {
		return err
	}
	one := &save{done: make(chan struct{}), statements: []statement{{
		`UPDATE calls SET stage = $3, summary = $4, pending = $5, from_hash = $6, to_hash = $7 WHERE call_key = $1 AND stage = $2`,
		[]any{c.Key, next.From, c.Stage, sealer.seal(c.Summary), sealer.seal(c.Pending), s.Hash(c.From), s.Hash(c.To)},
	}}}
	if next.DropRecord {
		one.statements = append(one.statements, statement{`DELETE FROM record_parts WHERE call_key = $1`, []any{c.Key}})
	}
	one.addWork(c.Key, sealer, next.Webhooks, next.Jobs)
	s.commitAlone(ctx, one)
	return one.err
}

// DeleteCall removes a call with all that is stored of it, its unsent webhooks too. One that
// is still running, or has yet to be reported, is unlisted at once, and removed after that.
func (s *Store) DeleteCall(ctx context.Context, c *Call) error {
	if c.Stage == StageDone {
		return s.deleteFrom(ctx, []string{c.Key}, "live_calls", "calls", "record_parts", "outbox")
	}
	_, err := s.writer.ExecContext(ctx, `UPDATE calls SET listed = false, expires_at = 1 WHERE call_key = $1`, c.Key)
	return err
}

func (s *Store) deleteFrom(ctx context.Context, keys []string, tables ...string) error {
	among, list := s.among("$1", keys)
	return s.transact(ctx, func(tx *sql.Tx) error {
		for _, table := range tables {
			if _, err := tx.ExecContext(ctx, `DELETE FROM `+table+` WHERE call_key `+among, list); err != nil { //nolint:gosec // the names are this package's
				return err
			}
		}
		return nil
	})
}
