// Package storetest gives tests an empty database of each kind.
package storetest

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // registers the driver
)

// Kinds lists the databases that [New] can make.
var Kinds = []string{"sqlite", "postgres"}

// Each runs a test on an empty database of each kind.
func Each(t *testing.T, test func(t *testing.T, address string)) {
	for _, kind := range Kinds {
		t.Run(kind, func(t *testing.T) { test(t, New(t, kind)) })
	}
}

// New returns the address of an empty database that lasts as long as the test.
// For PostgreSQL it is a new schema at the URL in CALLFLOW_TEST_POSTGRES.
func New(t testing.TB, kind string) string {
	t.Helper()
	if kind == "sqlite" {
		return filepath.Join(t.TempDir(), "callflow.db")
	}
	server := os.Getenv("CALLFLOW_TEST_POSTGRES")
	if server == "" {
		if os.Getenv("CI") != "" {
			t.Fatal("CI is set, but CALLFLOW_TEST_POSTGRES is not")
		}
		t.Skip("set CALLFLOW_TEST_POSTGRES to the URL of a PostgreSQL database for tests")
	}
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	schema := "test_" + strings.ToLower(rand.Text())
	run(t, server, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { run(t, server, "DROP SCHEMA "+schema+" CASCADE") })
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	return address.String()
}

func run(t testing.TB, server, statement string) {
	db, err := sql.Open("pgx", server)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(statement); err != nil {
		t.Fatal(err)
	}
}
