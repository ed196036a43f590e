package main

import (
	"database/sql"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/storetest"
)

var callsFixture = flag.String("write-calls-fixture", "", "write the stored calls of a new format under this name, such as v3")

// fixtureBranch has the key of every fixture, and keeps its calls from expiring.
func fixtureBranch(t *testing.T, db string) *branch {
	t.Setenv("CALLFLOW_ENCRYPTION_KEY", "the key of the stored calls in testdata")
	return newBranch(t, db, tellerFlow, "--keep-calls", "36500d")
}

// A fixture is the SQLite file of a server that was killed after one call and
// during another, with its answer about the first. Never rewrite one.
func TestWriteCallsFixture(t *testing.T) {
	if *callsFixture == "" {
		t.Skip("only with -write-calls-fixture")
	}
	db, path := storetest.New(t, "sqlite"), filepath.Join("testdata", *callsFixture)
	b := fixtureBranch(t, db)
	b.pay(b.call("finished", true, "+14155550123"))
	finished := b.await("GET /v2/get-call/finished", "call_analysis.user_sentiment", "Positive")
	running := b.call("running", true, "")
	b.say(running, "", "Hello Ada. How much?")
	b.say(running, "Twelve fifty", "Paid <R1> & done. More?")
	b.await("GET /v2/get-call/running", "transcript_object.#", "3")
	b.server.kill()

	file, err := sql.Open("sqlite", db)
	testkit.Must(t, err)
	defer file.Close()
	_, err = file.Exec(`PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM INTO $1`, path+".sqlite")
	testkit.Must(t, err)
	testkit.Must(t, os.WriteFile(path+".json", []byte(finished.Get("@pretty").Raw), 0o600))
}

func TestTheCallsOfEveryReleaseOpen(t *testing.T) {
	paths, _ := filepath.Glob("testdata/v*.sqlite")
	testkit.Equal(t, len(paths) > 0, true)
	for _, path := range paths {
		stored, err := os.ReadFile(path)
		testkit.Must(t, err)
		answered, err := os.ReadFile(strings.TrimSuffix(path, ".sqlite") + ".json")
		testkit.Must(t, err)
		db := storetest.New(t, "sqlite")
		testkit.Must(t, os.WriteFile(db, stored, 0o600))

		b := fixtureBranch(t, db)
		if _, got := b.fetch("GET /v2/get-call/finished", ""); !holdsAll(got, gjson.ParseBytes(answered)) {
			t.Errorf("%s: the finished call is now %s", path, got.Raw)
		}
		// To end it, the server restores its session and reads its variables.
		running := b.await("GET /v2/get-call/running", "call_status", "ended")
		testkit.Equal(t, running.Get("collected_dynamic_variables.receipt").Str, "R1")
		testkit.Contains(t, running.Get("transcript").Str, "Paid <R1> & done. More?")
	}
}
