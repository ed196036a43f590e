package threads

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/callflow/callflow/internal/serve/store"
)

const (
	keyVariable    = "CALLFLOW_ENCRYPTION_KEY"
	formerVariable = "CALLFLOW_ENCRYPTION_KEY_OLD"
	minKeyLength   = 32
)

// unlock gives the store its encryption key: the one in the environment, or else
// the database's default. The default is also tried as a former key, so that
// setting the variable later is all that a move needs.
func (s *service) unlock(ctx context.Context, address string) error {
	variable := func(name string) string { return strings.TrimSpace(s.Getenv(name)) }
	key := variable(keyVariable)
	if key != "" && len(key) < minKeyLength {
		return fmt.Errorf("%s must have at least %d characters; `openssl rand -hex 32` makes one", keyVariable, minKeyLength)
	}
	// Replicas share no file, but they do share this variable.
	byDefault, source := variable("CALLFLOW_API_KEY"), "CALLFLOW_API_KEY"
	if !store.IsPostgres(address) {
		source = address + ".key"
		var err error
		byDefault, err = s.keyFile(ctx, source, key == "")
		if err != nil {
			return err
		}
	} else if key == "" && byDefault == "" {
		return fmt.Errorf("with PostgreSQL, give every replica the same %s; `openssl rand -hex 32` makes one", keyVariable)
	} else if key == "" {
		s.Log.Warn("threads are encrypted under CALLFLOW_API_KEY; set " + keyVariable + " before you change it")
	}
	if key == "" {
		key = byDefault
	}
	err := s.Store.Unlock(ctx, key, variable(formerVariable), byDefault)
	if errors.Is(err, store.ErrWrongKey) {
		return fmt.Errorf("%w than %s or %s; to change keys, put the old one in %s", err, keyVariable, source, formerVariable)
	}
	return err
}

// keyFile reads the key beside an SQLite file. If one is needed, a database that
// has no key yet gets a new one.
func (s *service) keyFile(ctx context.Context, path string, needed bool) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if key := strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF")); key != "" || !needed {
		return key, nil
	}
	if encrypted, err := s.Store.Encrypted(ctx); err != nil {
		return "", err
	} else if encrypted {
		return "", fmt.Errorf("the database is encrypted, but its key is missing: restore %s, or set %s", path, keyVariable)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}
	key := rand.Text() + rand.Text()
	_, err = fmt.Fprintln(file, key)
	return key, errors.Join(err, file.Sync(), file.Close())
}
