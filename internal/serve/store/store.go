// Package store keeps threads, voice calls, their background jobs and API keys
// in SQLite or PostgreSQL. It does not know what their states mean.
package store

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivermigrate"
)

// Errors that a caller is expected to handle.
var (
	ErrNotFound = errors.New("not found")
	// ErrConflict says that a thread or a call was changed, made or deleted by someone else first.
	ErrConflict = errors.New("the thread has changed")
)

// migrationLock is an arbitrary number that names the advisory lock.
const migrationLock = 0x63616c6c666c6f77

//go:embed migrations
var migrations embed.FS

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	// On SQLite, writer is one connection, so that writes queue and never collide.
	reader, writer *sql.DB
	postgres       bool
	// servers is a lock file beside an SQLite database.
	servers *flock.Flock
	// process names this process to River and to PostgreSQL.
	process string
	driver  riverdriver.Driver[*sql.Tx]
	dataKey []byte

	batch     batch
	watches   watches
	jobs      *river.Client[*sql.Tx]
	jobsReady localListener
	inHand    jobsInHand
	callWork  atomic.Pointer[CallWork]
	draining  atomic.Bool
	pulse     pulse
	keys      *keyCache
	sealers   *lru.Cache[string, sealer]

	// open ends when the store is closed.
	open       context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
}

// IsPostgres reports whether an address names a PostgreSQL database, and not a file.
func IsPostgres(address string) bool {
	return strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")
}

// IsFile reports whether an address can be a path. Any other may hold a password.
func IsFile(address string) bool {
	return !strings.Contains(address, "://") && !strings.Contains(address, "password=") && address != ":memory:"
}

// Open connects to a PostgreSQL URL, or opens or makes an SQLite file, and brings
// its schema up to date. Threads need [Store.Unlock] and [Store.Start] as well.
func Open(ctx context.Context, address string) (*Store, error) {
	s, err := connect(ctx, address)
	if err != nil {
		return nil, err
	}
	if err := s.migrate(patiently(ctx)); err != nil {
		if !s.postgres {
			err = fmt.Errorf("%s: %w", address, err)
		}
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func connect(ctx context.Context, address string) (*Store, error) {
	s := &Store{postgres: IsPostgres(address), process: "callflow-" + uuid.NewString()}
	s.keys, _ = lru.New[string, acceptedKey](maxKeysKept) // the sizes are valid
	s.sealers, _ = lru.New[string, sealer](maxLiveSealers)
	s.open, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	switch {
	case s.postgres:
		return s, s.connectPostgres(ctx, address)
	case !IsFile(address):
		return nil, errors.New("the database must be the path of an SQLite file, or a postgres:// URL")
	default:
		return s, s.connectSQLite(address)
	}
}

func (s *Store) schema() (*goose.Provider, error) {
	dialect, dir := goose.DialectSQLite3, "migrations/sqlite"
	if s.postgres {
		dialect, dir = goose.DialectPostgres, "migrations/postgres"
	}
	files, err := fs.Sub(migrations, dir)
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(dialect, s.writer, files)
}

func (s *Store) migrate(ctx context.Context) error {
	if s.postgres { // replicas that start together take turns
		lock, err := s.writer.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = lock.Rollback() }()
		if _, err := lock.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, migrationLock); err != nil {
			return err
		}
	}
	schema, err := s.schema()
	if err != nil {
		return err
	}
	current, latest, err := schema.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > latest {
		return fmt.Errorf("the database has schema %d, from a newer callflow; this one knows up to %d", current, latest)
	}
	if _, err := schema.Up(ctx); err != nil {
		return err
	}
	jobs, err := rivermigrate.New(s.driver, &rivermigrate.Config{Logger: discard})
	if err != nil {
		return err
	}
	_, err = jobs.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

// Close ends the background work, and closes the database.
func (s *Store) Close() error {
	s.stop()
	s.background.Wait()
	s.leave()
	err := errors.Join(s.reader.Close(), s.writer.Close())
	if !s.postgres {
		err = errors.Join(err, s.servers.Close())
	}
	return err
}

// errEnough from a scan ends a query early.
var errEnough = errors.New("no more rows are wanted")

// query runs a read, and calls scan for each row.
func (s *Store) query(ctx context.Context, query string, args []any, scan func(*sql.Rows) error) error {
	if !s.postgres { // an interrupted connection would be thrown away, and these reads are short
		ctx = context.WithoutCancel(ctx)
	}
	rows, err := s.reader.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}

// get reads one row, or returns ErrNotFound.
func (s *Store) get(ctx context.Context, query string, args []any, into ...any) error {
	found := false
	err := s.query(ctx, query, args, func(rows *sql.Rows) error {
		found = true
		return rows.Scan(into...)
	})
	if err == nil && !found {
		return ErrNotFound
	}
	return err
}

func (s *Store) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

// changedRow turns a statement that touched no row into the error none.
func changedRow(result sql.Result, err, none error) error {
	if err != nil {
		return err
	}
	if count, err := result.RowsAffected(); err != nil || count > 0 {
		return err
	}
	return none
}

// among returns the SQL that follows a column to test it against a list, and the list as its parameter.
func (s *Store) among(parameter string, values []string) (string, any) {
	if s.postgres {
		return "= ANY(" + parameter + ")", values
	}
	encoded, _ := json.Marshal(values) // strings always encode
	return "IN (SELECT value FROM json_each(" + parameter + "))", string(encoded)
}

func millisOf(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// millis scans a stored time. Zero stays the zero time.
type millis struct{ time *time.Time }

func (m millis) Scan(value any) error {
	count, ok := value.(int64)
	if !ok {
		return fmt.Errorf("a stored time is a %T", value)
	}
	if count != 0 {
		*m.time = time.UnixMilli(count).UTC()
	}
	return nil
}
