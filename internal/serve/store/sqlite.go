package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"modernc.org/sqlite"
)

const maxStatements = 200

func (s *Store) connectSQLite(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	// SQLite would make the file readable by all. Closing a file that it has open
	// would drop its locks, so one that exists is left alone.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	name := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?_pragma=busy_timeout(10000)"
	writer, writerErr := sqlite.NewConnector(name + "&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
		"&_pragma=cache_size(-16000)&_pragma=temp_store(MEMORY)")
	reader, readerErr := sqlite.NewConnector(name + "&_pragma=query_only(1)")
	if err := errors.Join(writerErr, readerErr); err != nil {
		return err
	}
	s.writer = pool(cachingConnector{writer}, 1)
	s.reader = pool(cachingConnector{reader}, min(runtime.GOMAXPROCS(0)+2, 16))
	s.driver = riversqlite.New(s.writer)
	s.servers = flock.New(path + "-lock")
	return nil
}

func pool(connector driver.Connector, size int) *sql.DB {
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return db
}

// A cachingConnector makes connections that keep their statements prepared, as
// pgx's do. Parsing River's statements anew would be most of the one writer's work.
type cachingConnector struct{ driver.Connector }

func (c cachingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &cachingConn{conn.(sqliteConn), map[string]sqliteStmt{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.SessionResetter
	driver.Validator
}

type sqliteStmt interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

type cachingConn struct {
	sqliteConn
	statements map[string]sqliteStmt
}

func (c *cachingConn) statement(ctx context.Context, query string) (sqliteStmt, error) {
	if c.statements[query] == nil {
		// The driver takes a trailing newline for a script, which it parses at every use.
		fresh, err := c.PrepareContext(ctx, strings.TrimSpace(query))
		if err != nil {
			return nil, err
		}
		c.statements[query] = fresh.(sqliteStmt)
	}
	return c.statements[query], nil
}

func (c *cachingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	statement, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args)
}

func (c *cachingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	statement, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args)
}

// ResetSession runs between two uses of the connection, when no statement has open rows.
func (c *cachingConn) ResetSession(ctx context.Context) error {
	if len(c.statements) > maxStatements {
		c.forget()
	}
	return c.sqliteConn.ResetSession(ctx)
}

func (c *cachingConn) Close() error {
	c.forget()
	return c.sqliteConn.Close()
}

func (c *cachingConn) forget() {
	for _, statement := range c.statements {
		_ = statement.Close()
	}
	clear(c.statements)
}
