package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
)

// ClosedFor is how long a call's name stays its own after its end, so that a late request starts no new one.
const ClosedFor = 15 * time.Minute

// A LiveCall is what a call needs in order to go on in another process.
type LiveCall struct {
	// Name is unique, and Point need not be. Both come from [Store.Hash].
	Name, Point string
	Key         string
	// Lease is the holder's claim. Whoever takes the call sets a new one, and no write with the old gets through.
	Lease   string
	Version int64
	// Grace is how long the call waits for its client once its holder has gone.
	Grace  time.Duration
	Closed time.Time
	State  []byte
	// HeldElsewhere is set on reading: another process holds the call, and is alive.
	HeldElsewhere bool
}

// A Part is a piece of the record of one of a call's legs.
type Part struct {
	Leg, Start int
	Data       []byte
}

// A CallChange is all that is stored together for a live call. Storing it twice does no harm.
type CallChange struct {
	Live LiveCall
	// First says that no earlier change is known to be stored.
	First bool
	// Call is nil if its row stays as it is.
	Call     *Call
	Parts    []Part
	Flows    map[string][]byte
	Webhooks []Webhook
	Jobs     []CallJob
}

func (s *Store) callSealer(key string) (sealer, error) { return newSealer(s.dataKey, "call "+key) }

// maxLiveSealers is above the calls that one server holds.
const maxLiveSealers = 1 << 14

// liveSealer is callSealer for a call that is written at every turn.
func (s *Store) liveSealer(live *LiveCall) (found sealer, err error) {
	found, kept := s.sealers.Get(live.Key)
	if !kept {
		found, err = s.callSealer(live.Key)
	}
	if !live.Closed.IsZero() {
		s.sealers.Remove(live.Key)
	} else if !kept && err == nil {
		s.sealers.Add(live.Key, found)
	}
	return found, err
}

const (
	liveValues = `point_hash = $2, call_key = $3, holder = $4, lease = $5, version = $6, grace = $7, closed_at = $8, state = $9`
	updateLive = `UPDATE live_calls SET point_hash = $2, holder = $4, version = $6, grace = $7, closed_at = $8, state = $9
		WHERE name_hash = $1 AND call_key = $3 AND lease = $5 AND version <= $6`
	// updateState leaves alone the columns that are indexed.
	updateState = `UPDATE live_calls SET version = $3, grace = $4, state = $5 WHERE name_hash = $1 AND lease = $2 AND version <= $3`
	insertLive  = `INSERT INTO live_calls VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (name_hash) DO UPDATE SET ` + liveValues +
		` WHERE live_calls.lease = $5 AND live_calls.version <= $6 OR live_calls.closed_at BETWEEN 1 AND $10`
	insertPart = `INSERT INTO record_parts VALUES ($1, $2, $3, $4) ON CONFLICT (call_key, leg, start) DO UPDATE SET data = $4`
)

// Writers is how many transactions are worth having under way at once.
func (s *Store) Writers() int {
	if s.postgres {
		return postgresConnections / 4
	}
	return 1
}

// SaveCalls stores the changes in one transaction, but for those whose lease has gone to another, or whose call was deleted.
func (s *Store) SaveCalls(ctx context.Context, changes []*CallChange) (lost []bool, err error) {
	saves := make([]*save, len(changes))
	for i, change := range changes {
		saves[i], err = s.callSave(change)
		if err != nil {
			return nil, err
		}
	}
	if !s.postgres { // watching a context costs a goroutine for each statement
		ctx = context.WithoutCancel(ctx)
	}
	s.commit(ctx, saves)
	for _, one := range saves {
		if one.err != nil && !errors.Is(one.err, ErrConflict) {
			return nil, one.err
		}
		lost = append(lost, one.err != nil)
	}
	return lost, nil
}

func (s *Store) callSave(change *CallChange) (*save, error) {
	live := change.Live
	sealer, err := s.liveSealer(&live)
	if err != nil {
		return nil, err
	}
	claim := s.claim(change, sealer.seal(live.State))
	one := &save{statements: []statement{claim}, done: make(chan struct{})}
	if change.Call != nil {
		one.statements = append(one.statements, s.upsertCall(change.Call, sealer))
	}
	for _, part := range change.Parts {
		one.statements = append(one.statements, statement{insertPart, []any{live.Key, part.Leg, part.Start, sealer.seal(part.Data)}})
	}
	for version, data := range change.Flows {
		insert, err := s.flowStatement(version, data)
		if err != nil {
			return nil, err
		}
		one.statements = append(one.statements, insert)
	}
	one.addWork(live.Key, sealer, change.Webhooks, change.Jobs)
	return one, nil
}

// claim stores a call's state if its lease still holds.
func (s *Store) claim(change *CallChange, state []byte) statement {
	live, holder := &change.Live, s.process
	if !live.Closed.IsZero() {
		holder = ""
	}
	if !change.First && live.Point == "" && live.Closed.IsZero() {
		return statement{updateState, []any{live.Name, live.Lease, live.Version, live.Grace.Milliseconds(), state}}
	}
	args := []any{live.Name, live.Point, live.Key, holder, live.Lease, live.Version, live.Grace.Milliseconds(), millisOf(live.Closed), state}
	if change.First {
		return statement{insertLive, append(args, closedSince())}
	}
	return statement{updateLive, args}
}

func closedSince() int64 { return time.Now().Add(-ClosedFor).UnixMilli() }

// Lease returns the claim on the call of this name, or ErrNotFound.
func (s *Store) Lease(ctx context.Context, name string) (lease string, err error) {
	err = s.get(ctx, `SELECT lease FROM live_calls WHERE name_hash = $1`, []any{name}, &lease)
	return lease, err
}

// LiveNamed returns the call of this name, or ErrNotFound.
func (s *Store) LiveNamed(ctx context.Context, name string) (*LiveCall, error) {
	return first(s.liveCalls(ctx, `name_hash = $3 AND closed_at NOT BETWEEN 1 AND $4`, name, closedSince()))
}

// LiveAt returns a call of another process that stands at one of the points, the earlier the better, or ErrNotFound.
// It is one statement, since a call that moves on could slip between two.
func (s *Store) LiveAt(ctx context.Context, points []string) (*LiveCall, error) {
	args := []any{closedSince()}
	var among, rank []string
	for i, point := range s.hashes(points) {
		args = append(args, point)
		among = append(among, fmt.Sprint("$", i+4))
		rank = append(rank, fmt.Sprintf("point_hash = $%d DESC", i+4))
	}
	return first(s.liveCalls(ctx, `point_hash IN (`+strings.Join(among, ", ")+`) AND point_hash <> '' AND holder <> $2
		AND closed_at NOT BETWEEN 1 AND $3 ORDER BY `+strings.Join(rank, ", ")+`, closed_at LIMIT 1`, args...))
}

// Orphans returns some of the calls whose holder has gone, and whose client has not come back in time.
func (s *Store) Orphans(ctx context.Context) ([]*LiveCall, error) {
	if !s.settled() {
		return nil, nil
	}
	return s.liveCalls(ctx, `name_hash IN (SELECT name_hash FROM replicas JOIN live_calls ON holder = process
		WHERE process <> $2 AND seen_at < $1 AND seen_at + grace < $3 LIMIT 200)`, time.Now().UnixMilli())
}

func first(calls []*LiveCall, err error) (*LiveCall, error) {
	if len(calls) == 0 {
		return nil, cmp.Or(err, ErrNotFound)
	}
	return calls[0], err
}

// liveCalls takes a condition whose own parameters start at $3.
func (s *Store) liveCalls(ctx context.Context, condition string, args ...any) (calls []*LiveCall, err error) {
	query := `SELECT name_hash, point_hash, call_key, lease, version, grace, closed_at, state,
		EXISTS (SELECT 1 FROM replicas WHERE process = holder AND process <> $2 AND ` + s.aliveSQL("$1") + `) FROM live_calls WHERE ` + condition
	err = s.query(ctx, query, append([]any{aliveSince(), s.process}, args...), func(rows *sql.Rows) error {
		c := &LiveCall{}
		if err := rows.Scan(&c.Name, &c.Point, &c.Key, &c.Lease, &c.Version, &c.Grace, millis{&c.Closed}, &c.State, &c.HeldElsewhere); err != nil {
			return err
		}
		c.Grace *= time.Millisecond
		calls = append(calls, c)
		return s.openOfCall(c.Key, &c.State)
	})
	return calls, err
}

func (s *Store) openOfCall(key string, values ...*[]byte) error {
	sealer, err := s.callSealer(key)
	if err != nil {
		return err
	}
	return sealer.open(values...)
}

// Take makes this process the holder of a call, under a new lease. It returns
// ErrConflict if the call has changed since it was read.
func (s *Store) Take(ctx context.Context, call *LiveCall, lease string) error {
	result, err := s.writer.ExecContext(ctx, `UPDATE live_calls SET holder = $1, lease = $2 WHERE name_hash = $3 AND lease = $4 AND version = $5`,
		s.process, lease, call.Name, call.Lease, call.Version)
	return changedRow(result, err, ErrConflict)
}

// Once stores the intent to do something, and returns ErrConflict if that was stored before.
func (s *Store) Once(ctx context.Context, name string, lasting time.Duration) error {
	now := time.Now()
	result, err := s.writer.ExecContext(ctx, `INSERT INTO intents VALUES ($1, $2) ON CONFLICT (name_hash) DO UPDATE SET expires_at = $2 WHERE intents.expires_at < $3`,
		s.Hash(name), now.Add(lasting).UnixMilli(), now.UnixMilli())
	return changedRow(result, err, ErrConflict)
}
