package store

import (
	"context"
	"errors"
	"time"
)

// A Webhook waits in the outbox until it has been delivered. Those of one call to one target go in the order of their numbers.
type Webhook struct {
	Target, Number int
	Data           []byte
	// Created and Behind are set on reading. Behind says that an earlier one still waits.
	Created time.Time
	Behind  bool
}

func (one *save) addWork(key string, sealer sealer, webhooks []Webhook, jobs []CallJob) {
	for _, w := range webhooks {
		one.statements = append(one.statements, statement{
			`INSERT INTO outbox VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`, []any{key, w.Number, w.Target, time.Now().UnixMilli(), sealer.seal(w.Data)},
		})
	}
	for _, job := range jobs {
		one.jobs = append(one.jobs, job.insertion())
	}
}

// Webhook returns an entry of the outbox, or ErrNotFound.
func (s *Store) Webhook(ctx context.Context, key string, target, number int) (*Webhook, error) {
	w := &Webhook{Target: target, Number: number}
	err := s.get(ctx, `SELECT created_at, data, EXISTS (SELECT 1 FROM outbox WHERE call_key = $1 AND target = $2 AND number < $3)
		FROM outbox WHERE call_key = $1 AND target = $2 AND number = $3`, []any{key, target, number}, millis{&w.Created}, &w.Data, &w.Behind)
	if err != nil {
		return nil, err
	}
	return w, s.openOfCall(key, &w.Data)
}

// Delivered takes a webhook out of the outbox.
func (s *Store) Delivered(ctx context.Context, key string, w *Webhook) error {
	one := &save{done: make(chan struct{}), statements: []statement{
		{`DELETE FROM outbox WHERE call_key = $1 AND target = $2 AND number = $3`, []any{key, w.Target, w.Number}},
	}}
	s.commitAlone(ctx, one)
	if errors.Is(one.err, ErrConflict) { // the call has been deleted
		return nil
	}
	return one.err
}
