package threads_test

import (
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/callflow/callflow/internal/serve/store"
)

var fixtureName = flag.String("write-fixture", "", "write the database fixture of a new format under this name, such as v2")

// A fixture is an SQLite file as a release left it, and what its client knew.
// Never rewrite one: users have files like it.
type fixture struct {
	// Schema is the number of the last migration that it has.
	Schema int64
	Key    string
	// Flow waits for a client tool, with a message queued. Assistant waits for an approval.
	Flow, Assistant string
	// States holds each thread's conversation-state.
	States map[string]json.RawMessage
}

// ages keeps a fixture's deadlines in the future.
const ages = 200 * 365 * 24 * time.Hour

var queuedMessage = body{"idempotencyKey": "queued"}

func TestWriteFixture(t *testing.T) {
	if *fixtureName == "" {
		t.Skip("only with -write-fixture")
	}
	w := onSQLite(t)
	w.options.ClientToolTimeout = ages
	w.options.ApprovalTimeout = ages
	c := w.start()
	c.Key = w.newKey(store.Key{Tenant: "acme"})
	flow, assistant := c.create(locate), c.createWithOffice(nil)
	flow.say("Yes")
	flow.ok("send-message", flow.message("Hello?", queuedMessage))
	assistant.answer(assistant.say(openProfile), 0, "opened")
	assistant.say(`call write_note {"text":"milk"}`)
	f := fixture{Key: c.Key, Flow: flow.id, Assistant: assistant.id, States: map[string]json.RawMessage{
		flow.id: json.RawMessage(flow.state().Raw), assistant.id: json.RawMessage(assistant.state().Raw),
	}}
	c.stop(time.Second)

	db, path := openSQL(t, "sqlite", w.db), filepath.Join("testdata", *fixtureName)
	must(t, db.QueryRow(`SELECT max(version_id) FROM goose_db_version`).Scan(&f.Schema))
	_, err := db.Exec(`PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM INTO $1`, path+".sqlite")
	must(t, err)
	text, err := json.MarshalIndent(f, "", "  ")
	must(t, err)
	must(t, os.WriteFile(path+".json", append(text, '\n'), 0o600))
}

func TestTheDatabaseOfEveryReleaseGoesOn(t *testing.T) {
	paths, _ := filepath.Glob("testdata/v*.sqlite")
	equal(t, len(paths) > 0, true)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			onBoth(t, func(t *testing.T, w *world) { goOn(t, w, w.restore(path)) })
		})
	}
}

func goOn(t *testing.T, w *world, f fixture) {
	must(t, os.Remove(filepath.Join(w.flows, "locate.yaml"))) // the database has its own copy
	w.options.ClientToolTimeout = ages
	w.options.ApprovalTimeout = ages
	c := w.start()
	c.Key = f.Key
	equal(t, c.ok("list-threads", body{}).Text("threads.#"), "2")
	for id, state := range f.States {
		state, err := sjson.SetBytes(state, "variables.office_url", w.officeURL) // the operator's, so today's
		must(t, err)
		stillHas(t, gjson.Parse(thread{c, id}.state().Raw), gjson.ParseBytes(state))
	}

	flow := thread{c, f.Flow}
	late := flow.ok("send-message", flow.message("Hello?", queuedMessage)).Text("runId")
	pending := flow.ok("list-pending-client-tools", flow.ref(nil))
	expect(t, flow.answer(pending, 0, body{"city": "Oslo"}), completed, "There is a shop in Oslo.")
	flow.await(late, failed)
	equal(t, len(flow.state().Texts(`messages.#(content.0.content=="Hello?")#`)), 1)

	assistant := thread{c, f.Assistant}
	pending = assistant.ok("list-pending-approvals", assistant.ref(nil))
	expect(t, assistant.ok("submit-tool-approvals-sync", assistant.decision(pending, 0, true)), completed, "did write_note milk")
}

// stillHas lets a reply gain fields, but lose or change none.
func stillHas(t *testing.T, got, want gjson.Result) {
	t.Helper()
	if !want.IsObject() && !want.IsArray() {
		equal(t, got.Raw, want.Raw)
		return
	}
	equal(t, len(got.Array()), len(want.Array()))
	want.ForEach(func(key, value gjson.Result) bool {
		stillHas(t, got.Get(gjson.Escape(key.String())), value)
		return true
	})
}

func openSQL(t testing.TB, driver, address string) *sql.DB {
	db, err := sql.Open(driver, address)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// restore makes the world's database a copy of a fixture. PostgreSQL gets its
// rows, in the tables of that release.
func (w *world) restore(path string) (f fixture) {
	text, err := os.ReadFile(strings.TrimSuffix(path, ".sqlite") + ".json")
	must(w.t, err)
	must(w.t, json.Unmarshal(text, &f))
	if !store.IsPostgres(w.db) {
		file, err := os.ReadFile(path)
		must(w.t, err)
		must(w.t, os.WriteFile(w.db, file, 0o600))
		return f
	}
	from := openSQL(w.t, "sqlite", "file:"+path+"?immutable=1")
	to := openSQL(w.t, "pgx", w.db)
	schema, err := goose.NewProvider(goose.DialectPostgres, to, os.DirFS("../store/migrations/postgres"))
	must(w.t, err)
	_, err = schema.UpTo(w.t.Context(), f.Schema)
	must(w.t, err)
	for _, table := range []string{"data_key", "api_keys", "flows", "threads", "events", "receipts"} {
		copyRows(w.t, from, to, table)
	}
	return f
}

func copyRows(t testing.TB, from, to *sql.DB, table string) {
	rows, err := from.Query("SELECT * FROM " + table)
	must(t, err)
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	must(t, err)
	var row []any
	var marks []string
	for i, column := range columns {
		cells := map[string]any{"BOOLEAN": new(bool), "INTEGER": new(int64), "BIGINT": new(int64), "TEXT": new(string), "BLOB": new([]byte)}
		row = append(row, cells[column.DatabaseTypeName()])
		marks = append(marks, fmt.Sprint("$", i+1))
	}
	for rows.Next() {
		must(t, rows.Scan(row...))
		_, err := to.Exec("INSERT INTO "+table+" VALUES ("+strings.Join(marks, ", ")+")", row...)
		must(t, err)
	}
	must(t, rows.Err())
}
