package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"
)

// purgeBatch keeps each transaction short, since on SQLite a tool's intent may be waiting behind it.
const purgeBatch = 100

// KeepThreads deletes the threads that have not changed for this long, from now until the store closes.
func (s *Store) KeepThreads(age time.Duration, log *slog.Logger) {
	s.every(purgeInterval(age, 10*time.Minute), log, func(ctx context.Context) error { return s.purgeThreads(ctx, time.Now().Add(-age)) })
}

// KeepCalls deletes the calls that ended this long ago, or have expired. With zero, age deletes none.
func (s *Store) KeepCalls(age time.Duration, log *slog.Logger) {
	s.every(purgeInterval(cmp.Or(age, time.Hour), 30*time.Second), log, func(ctx context.Context) error {
		var endedBefore time.Time
		if age > 0 {
			endedBefore = time.Now().Add(-age)
		}
		return errors.Join(s.purgeCalls(ctx, endedBefore), s.purgeLeftovers(ctx))
	})
}

func purgeInterval(age, longest time.Duration) time.Duration {
	return min(max(age/4, pollInterval), longest)
}

func (s *Store) texts(ctx context.Context, query string, args ...any) (texts []string, err error) {
	err = s.query(ctx, query, args, func(rows *sql.Rows) error {
		texts = append(texts, "")
		return rows.Scan(&texts[len(texts)-1])
	})
	return texts, err
}

// purge removes what a query finds, a batch at a time.
func (s *Store) purge(ctx context.Context, query string, before int64, remove func(ids []string) error) error {
	for ctx.Err() == nil {
		ids, err := s.texts(patiently(ctx), query+` LIMIT $2`, before, purgeBatch)
		if err == nil && len(ids) > 0 {
			err = remove(ids)
		}
		if err != nil || len(ids) < purgeBatch {
			return err
		}
	}
	return nil
}

func (s *Store) purgeThreads(ctx context.Context, before time.Time) error {
	return s.purge(ctx, `SELECT id FROM threads WHERE updated_at < $1`, before.UnixMilli(), func(ids []string) error {
		for _, id := range ids {
			if err := s.deleteThread(ctx, id, `updated_at < $2`, before.UnixMilli()); err != nil && !errors.Is(err, ErrNotFound) {
				return err
			}
		}
		return nil
	})
}

// purgeCalls leaves a call until it has been reported, and its webhooks until they have been sent.
func (s *Store) purgeCalls(ctx context.Context, endedBefore time.Time) error {
	remove := func(keys []string) error { return s.deleteFrom(ctx, keys, "live_calls", "calls", "record_parts") }
	done := fmt.Sprintf(`SELECT call_key FROM calls WHERE stage = %d AND `, StageDone)
	return errors.Join(
		s.purge(ctx, done+`ended_at > 0 AND ended_at < $1`, millisOf(endedBefore), remove),
		s.purge(ctx, done+`expires_at > 0 AND expires_at < $1`, time.Now().UnixMilli(), remove))
}

func (s *Store) purgeLeftovers(ctx context.Context) error {
	closed := s.purge(ctx, `SELECT call_key FROM live_calls WHERE holder = '' AND closed_at < $1`, closedSince(),
		func(keys []string) error { return s.deleteFrom(ctx, keys, "live_calls") })
	_, intents := s.writer.ExecContext(ctx, `DELETE FROM intents WHERE expires_at < $1`, time.Now().UnixMilli())
	_, replicas := s.writer.ExecContext(ctx, `DELETE FROM replicas WHERE seen_at < $1 AND NOT EXISTS (SELECT 1 FROM live_calls WHERE holder = process)`, closedSince())
	return errors.Join(closed, intents, replicas)
}
