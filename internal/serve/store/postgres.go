package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

const (
	postgresConnections = 16
	// statementTimeout frees whoever waits for a reply that the network has lost.
	statementTimeout = 10 * time.Second
	pingTimeout      = 2 * time.Second
)

var errPooled = errors.New("the PostgreSQL URL leads to a pooler in transaction mode, such as PgBouncer's pool_mode = transaction; " +
	"callflow keeps prepared statements on its connections, and tells a live replica by them, so connect directly or use session mode")

func (s *Store) connectPostgres(ctx context.Context, address string) error {
	config, err := pgx.ParseConfig(address)
	if err != nil { // its text may quote the password
		return errors.New("the PostgreSQL URL is not valid; check its options, and percent-encode the password")
	}
	config.RuntimeParams["application_name"] = s.process
	config.Tracer = deadlines{}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	if err := checkOwnSessions(ctx, config); err != nil {
		return err
	}
	s.writer = pool(stdlib.GetConnector(*config, stdlib.OptionShouldPing(mayBeDead)), postgresConnections)
	s.reader = s.writer
	s.driver = riverdatabasesql.New(s.writer)
	return nil
}

// checkOwnSessions finds a pooler that lends one client's server process to another between transactions.
func checkOwnSessions(ctx context.Context, config *pgx.ConnConfig) error {
	var conns [2]*pgx.Conn
	for i := range conns {
		conn, err := pgx.ConnectConfig(ctx, config.Copy())
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		conns[i] = conn
	}
	var processes [3]int
	for i := range processes {
		if err := conns[i%2].QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeSimpleProtocol).Scan(&processes[i]); err != nil {
			return err
		}
	}
	if processes[0] == processes[1] || processes[0] != processes[2] {
		return errPooled
	}
	return nil
}

// mayBeDead tries a connection that has been idle. The driver's own ping, which
// follows if this one fails, would wait for ever on one that leads nowhere.
func mayBeDead(ctx context.Context, idle stdlib.ShouldPingParams) bool {
	if idle.IdleDuration <= time.Second {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	return idle.Conn.PgConn().Ping(ctx) != nil
}

// deadlines bounds every statement, River's too. A tracer is the one place through which all pass.
type deadlines struct{}

type (
	cancelKey  struct{}
	patientKey struct{}
)

// patiently lifts the limit, for statements that grow with the database.
func patiently(ctx context.Context) context.Context {
	return context.WithValue(ctx, patientKey{}, true)
}

func (deadlines) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	if ctx.Value(patientKey{}) != nil {
		return ctx
	}
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	return context.WithValue(ctx, cancelKey{}, cancel)
}

func (deadlines) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryEndData) {
	if cancel, bounded := ctx.Value(cancelKey{}).(context.CancelFunc); bounded {
		cancel()
	}
}
