package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"
)

const (
	releaseInterval = 2 * time.Second
	// lostAfter is how long a job may count as running here without being so. River notes a finished one within a second.
	lostAfter = 4 * time.Second
)

// join releases the jobs that a crash has left. On SQLite the running jobs are
// all such only if no other server has the file, which each says by a shared lock.
func (s *Store) join(ctx context.Context) error {
	if s.postgres {
		return s.releaseOrphanedJobs(ctx)
	}
	alone, err := s.servers.TryLock()
	if alone {
		_, err = s.writer.ExecContext(ctx, `UPDATE replicas SET stopped = true`)
		err = errors.Join(err, s.releaseOrphanedJobs(ctx), s.servers.Unlock())
	}
	return errors.Join(err, s.servers.RLock())
}

// releaseOrphanedJobs hands the jobs of dead processes back to River at once. Its rescuer
// would do the same, but only when their timeouts had passed. A PostgreSQL
// replica is dead when its connections are gone.
func (s *Store) releaseOrphanedJobs(ctx context.Context) error {
	query := `UPDATE river_job SET state = 'available' WHERE state = 'running'`
	if s.postgres {
		query += ` AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = attempted_by[cardinality(attempted_by)])`
	}
	_, err := s.writer.ExecContext(ctx, query)
	return err
}

// jobsInHand follows the jobs that this process is working on, by River's ids.
type jobsInHand struct {
	mu      sync.Mutex
	working map[int64]bool
	// missing has the time since which a job has counted as running here, and has not been.
	missing map[int64]time.Time
}

// take reports false for a job that is being worked on already, as when River has given up on it in an outage.
func (h *jobsInHand) take(id int64) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.working[id] {
		return false
	}
	if h.working == nil {
		h.working = map[int64]bool{}
	}
	h.working[id] = true
	delete(h.missing, id)
	return true
}

func (h *jobsInHand) drop(id int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.working, id)
}

// lost returns those of the jobs that have been missing for too long.
func (h *jobsInHand) lost(running []int64) (lost []int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	missing := map[int64]time.Time{}
	for _, id := range running {
		since, was := h.missing[id]
		switch {
		case h.working[id]:
		case !was:
			missing[id] = time.Now()
		case time.Since(since) < lostAfter:
			missing[id] = since
		default:
			lost = append(lost, id)
		}
	}
	h.missing = missing
	return lost
}

// recoverJobs releases the jobs of dead replicas, and those that PostgreSQL gave
// to this one in a reply that never came.
func (s *Store) recoverJobs(ctx context.Context) error {
	const own = `state = 'running' AND attempted_by[cardinality(attempted_by)] = $1`
	var running []int64
	err := s.query(ctx, `SELECT id FROM river_job WHERE `+own, []any{s.process}, func(rows *sql.Rows) error {
		running = append(running, 0)
		return rows.Scan(&running[len(running)-1])
	})
	if err != nil || !s.settled() {
		return err
	}
	if lost := s.inHand.lost(running); len(lost) > 0 {
		_, err = s.writer.ExecContext(ctx, `UPDATE river_job SET state = 'available' WHERE id = ANY($2) AND `+own, s.process, lost)
	}
	return errors.Join(err, s.releaseOrphanedJobs(ctx))
}
