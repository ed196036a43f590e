package store

import (
	"context"
	"sync"
	"time"
)

const (
	beatInterval = time.Second
	// missedBeats is the silence after which the database counts as frozen, or a replica as gone.
	missedBeats = 3 * time.Second
	// settling is how long every replica gets to come back after an outage, before its work is taken from it.
	settling = 5 * time.Second
)

// A pulse is what this process's heartbeat shows of the database.
type pulse struct {
	mu sync.Mutex
	// last is the latest beat to get through, and recovered the first after an outage.
	last, recovered time.Time
	failed          bool
	others          bool
}

func (p *pulse) reachable() bool {
	return !p.failed && (p.last.IsZero() || time.Since(p.last) < missedBeats)
}

// Reachable reports whether the database has lately taken a write.
func (s *Store) Reachable() bool {
	s.pulse.mu.Lock()
	defer s.pulse.mu.Unlock()
	return s.pulse.reachable()
}

// Shared reports whether another process may be serving from the database.
func (s *Store) Shared() bool {
	s.pulse.mu.Lock()
	defer s.pulse.mu.Unlock()
	return s.postgres || s.pulse.others
}

// settled reports whether a replica that looks dead can be taken to be so.
func (s *Store) settled() bool {
	s.pulse.mu.Lock()
	defer s.pulse.mu.Unlock()
	return s.pulse.reachable() && time.Since(s.pulse.recovered) > settling
}

// beat renews the lease on all the calls that this process holds.
func (s *Store) beat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, missedBeats)
	defer cancel()
	_, err := s.writer.ExecContext(ctx, `INSERT INTO replicas VALUES ($1, $2, false) ON CONFLICT (process) DO UPDATE SET seen_at = $2, stopped = false`,
		s.process, time.Now().UnixMilli())
	others := 0
	if err == nil {
		err = s.get(ctx, `SELECT count(*) FROM replicas WHERE process <> $2 AND `+s.aliveSQL("$1"), []any{aliveSince(), s.process}, &others)
	}
	p := &s.pulse
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		if !p.reachable() {
			p.recovered = time.Now()
		}
		p.last, p.others = time.Now(), others > 0
	}
	p.failed = err != nil
	return err
}

// aliveSQL is the condition on a row of replicas, given the parameter that holds aliveSince.
func (s *Store) aliveSQL(since string) string {
	alive := `NOT stopped AND seen_at > ` + since
	if s.postgres {
		alive += ` AND EXISTS (SELECT FROM pg_stat_activity WHERE application_name = process)`
	}
	return alive
}

func aliveSince() int64 { return time.Now().Add(-missedBeats).UnixMilli() }

// leave tells the others that this process will write no more, so that none waits for it.
func (s *Store) leave() {
	if s.jobs == nil || !s.Reachable() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	// If this fails, the lease runs out instead.
	_, _ = s.writer.ExecContext(ctx, `UPDATE replicas SET stopped = true, seen_at = $2 WHERE process = $1`, s.process, time.Now().UnixMilli())
}
