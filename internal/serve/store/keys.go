package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/serve/auth"
)

// A Key is an API key without its secret, of which only a hash is kept.
type Key struct {
	ID        string    `json:"id"`
	Tenant    string    `json:"tenant"`
	Name      string    `json:"name,omitempty"`
	VoiceOnly bool      `json:"voice_only"`
	Edit      bool      `json:"edit"`
	Created   time.Time `json:"created"`
	Revoked   time.Time `json:"revoked,omitzero"`
}

const (
	secretPrefix = "sk_"
	insertKey    = `INSERT INTO api_keys (id, hash, tenant, name, voice_only, edit, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`
)

// A secret is random and long, so a fast hash is as good as a slow one.
func hashOf(secret string) []byte {
	hash := sha256.Sum256([]byte(secret))
	return hash[:]
}

// CreateKey stores a key, fills in its id and time, and returns its secret.
func (s *Store) CreateKey(ctx context.Context, key *Key) (secret string, err error) {
	key.ID = "key_" + strings.ToLower(rand.Text()[:12])
	return s.insertKey(ctx, key)
}

func (s *Store) insertKey(ctx context.Context, key *Key) (string, error) {
	secret := secretPrefix + strings.ToLower(rand.Text()+rand.Text()[:14])
	key.Created = time.Now().UTC().Truncate(time.Second)
	result, err := s.writer.ExecContext(ctx, insertKey, key.ID, hashOf(secret), key.Tenant, key.Name, key.VoiceOnly, key.Edit, key.Created.UnixMilli())
	if err := changedRow(result, err, ErrConflict); err != nil {
		return "", err
	}
	return secret, nil
}

// CreateFirstKey returns the secret of a new key with every right, or "" if the
// database has ever had a key. Of replicas that start together, one gets it.
func (s *Store) CreateFirstKey(ctx context.Context) (string, error) {
	var count int
	if err := s.get(ctx, `SELECT count(*) FROM api_keys`, nil, &count); err != nil || count > 0 {
		return "", err
	}
	secret, err := s.insertKey(ctx, &Key{ID: "key_first", Tenant: auth.DefaultTenant, Name: "first start", Edit: true})
	if errors.Is(err, ErrConflict) {
		return "", nil
	}
	return secret, err
}

// Keys returns every key, revoked ones too, oldest first.
func (s *Store) Keys(ctx context.Context) ([]Key, error) {
	keys := []Key{}
	err := s.query(ctx, `SELECT id, tenant, name, voice_only, edit, created_at, revoked_at FROM api_keys ORDER BY created_at, id`, nil,
		func(rows *sql.Rows) error {
			var k Key
			err := rows.Scan(&k.ID, &k.Tenant, &k.Name, &k.VoiceOnly, &k.Edit, millis{&k.Created}, millis{&k.Revoked})
			keys = append(keys, k)
			return err
		})
	return keys, err
}

// RevokeKey revokes the key with this id or this secret, on every replica at once.
func (s *Store) RevokeKey(ctx context.Context, idOrSecret string) error {
	id := idOrSecret
	if strings.HasPrefix(id, secretPrefix) { // a secret is not sent to the database
		id = ""
	}
	result, err := s.writer.ExecContext(ctx, `UPDATE api_keys SET revoked_at = coalesce(nullif(revoked_at, 0), $1) WHERE id = $2 OR hash = $3`,
		time.Now().Truncate(time.Second).UnixMilli(), id, hashOf(idOrSecret))
	return changedRow(result, err, ErrNotFound)
}
