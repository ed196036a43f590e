package store

import (
	"context"
	"errors"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/callflow/callflow/internal/serve/auth"
)

const (
	// keyLife is how long a key that the database has accepted stays good while it cannot be asked.
	keyLife = 15 * time.Minute
	// keyWait is how long a request with such a key waits for the database.
	keyWait     = 200 * time.Millisecond
	maxKeysKept = 10_000
)

// A keyCache holds the keys that were accepted, by the hash of their secret.
type keyCache = lru.Cache[string, acceptedKey]

type acceptedKey struct {
	auth.Key
	at time.Time
}

// Check implements [auth.Keys]. The cache only stands in for a database that does
// not answer, so a revoked key is refused at once.
func (s *Store) Check(ctx context.Context, secret string) (auth.Key, error) {
	if !strings.HasPrefix(secret, secretPrefix) {
		return auth.Key{}, auth.ErrUnknown
	}
	hash := hashOf(secret)
	accepted, known := s.keys.Get(string(hash))
	known = known && time.Since(accepted.at) < keyLife
	if known && !s.Reachable() {
		return accepted.Key, nil
	}
	patience := statementTimeout
	if known {
		patience = keyWait
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var key auth.Key
	err := s.get(ctx, `SELECT id, tenant, voice_only, edit FROM api_keys WHERE hash = $1 AND revoked_at = 0`, []any{hash}, &key.ID, &key.Tenant, &key.VoiceOnly, &key.Edit)
	switch {
	case err == nil:
		s.keys.Add(string(hash), acceptedKey{key, time.Now()})
	case errors.Is(err, ErrNotFound):
		s.keys.Remove(string(hash))
		err = auth.ErrUnknown
	case known:
		return accepted.Key, nil
	}
	return key, err
}
