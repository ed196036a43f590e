// Package pasttest makes calls that are over, and puts them where a server would have: in a folder of records, or in the store.
package pasttest

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/serve/auth"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// turnLength is how long the caller takes over each turn.
const turnLength = 10 * time.Second

// A Call is what happens in a call to a flow that needs no model.
type Call struct {
	Agent, ID, Caller string
	Started           time.Time
	// Words are the caller's turns. After the last, the caller hangs up if the agent has not.
	Words []string
	// ToolError, if set, is what each tool fails with. ToolTime is how long each takes.
	ToolError string
	ToolTime  time.Duration

	// These are only stored. Tenant and Storage have their defaults if empty.
	Tenant, Storage string
	Analysis        *interpreter.Analysis
	// SwappedTo is an agent that took the call over.
	SwappedTo string

	// Record, Reason and Ended are set by Play.
	Record []byte
	Reason string
	Ended  time.Time
}

// Play runs the call through the interpreter.
func (c Call) Play(t testing.TB, f *flow.Flow) Call {
	options := interpreter.Options{CallID: c.ID, Variables: map[string]string{"user_number": c.Caller}}
	session, err := interpreter.NewSession(f, options)
	testkit.Must(t, err)
	var record bytes.Buffer
	recorder, driver := interpreter.NewRecorder(&record, f, options), drive.Driver{Session: session}
	c.Ended = c.Started
	step := func(in interpreter.Input, after time.Duration) {
		c.Ended = c.Ended.Add(after)
		in.At = c.Ended
		out, err := driver.Step(in)
		testkit.Must(t, cmp.Or(err, recorder.Record(session, in, out)))
	}
	step(interpreter.Input{Kind: interpreter.InputStart}, 0)
	for _, words := range c.Words {
		step(interpreter.Input{Kind: interpreter.InputUser, Text: words}, turnLength)
		var waited time.Duration
		for len(driver.Waiting()) > 0 {
			result := nodes.ToolResult{Text: cmp.Or(c.ToolError, "{}"), IsError: c.ToolError != ""}
			step(drive.To(driver.Waiting()[0], interpreter.Input{Result: result}), c.ToolTime)
			waited += c.ToolTime
		}
		record.Truncate(record.Len() - len("}\n"))
		fmt.Fprintf(&record, `,"wait_ms":{"tool":%d}}`+"\n", waited.Milliseconds())
	}
	if session.Ended() == "" {
		step(interpreter.Input{Kind: interpreter.InputHangUp}, turnLength)
	}
	c.Record, c.Reason = record.Bytes(), session.Ended()
	return c
}

// Write puts the records of calls in a folder, named as --record does.
func Write(t testing.TB, folder string, calls ...Call) {
	testkit.Must(t, os.MkdirAll(folder, 0o700))
	for _, c := range calls {
		path := filepath.Join(folder, c.Started.UTC().Format("20060102T150405Z-")+c.Agent+"-"+c.ID+"-123.record.jsonl")
		testkit.Must(t, os.WriteFile(path, c.Record, 0o600))
		testkit.Must(t, os.Chtimes(path, c.Ended, c.Ended))
	}
}

// Store puts calls in a database, in the first format of stored calls.
func Store(t testing.TB, db *store.Store, calls ...Call) {
	for batch := range slices.Chunk(calls, 1000) {
		var changes []*store.CallChange
		stored := map[string]bool{}
		for _, c := range batch {
			changes = append(changes, c.change(t, stored))
		}
		_, err := db.SaveCalls(t.Context(), changes)
		testkit.Must(t, err)
	}
}

func (c Call) change(t testing.TB, storedFlows map[string]bool) *store.CallChange {
	type object = map[string]any
	legs := []object{{"agent": c.Agent}}
	if c.SwappedTo != "" {
		legs = append(legs, object{"agent": c.SwappedTo})
	}
	summary, err := json.Marshal(object{"version": 1, "legs": legs, "call": object{
		"call_id": c.ID, "agent_id": c.Agent, "start_timestamp": c.Started.UnixMilli(), "disconnection_reason": c.Reason,
		"direction": "inbound", "from_number": c.Caller, "data_storage_setting": cmp.Or(c.Storage, "everything"), "call_analysis": c.Analysis,
	}})
	testkit.Must(t, err)
	key := fmt.Sprintf("%015d %s %s %s", c.Started.UnixMilli(), c.Tenant, c.Agent, c.ID)
	header, steps, _ := bytes.Cut(c.Record, []byte("\n"))
	files := gjson.GetBytes(header, "files")
	filesKey := fmt.Sprintf("record-%.16x", sha256.Sum256([]byte(files.Raw)))
	change := &store.CallChange{
		First: true, Live: store.LiveCall{Name: key, Key: key, Closed: time.Now()},
		Call: &store.Call{
			Key: key, Tenant: cmp.Or(c.Tenant, auth.DefaultTenant), ID: c.ID, Agent: c.Agent, Listed: true, Stage: store.StageDone,
			Started: c.Started, Ended: c.Ended, Reason: c.Reason, Summary: summary,
		},
		Parts: []store.Part{{Data: fmt.Appendf(nil, "%s%q}\n", header[:files.Index], filesKey)}, {Start: len(header) + 1, Data: steps}},
	}
	if !storedFlows[filesKey] {
		storedFlows[filesKey] = true
		change.Flows = map[string][]byte{filesKey: []byte(files.Raw)}
	}
	return change
}

// Open returns an unlocked store that lasts as long as the test.
func Open(t testing.TB, address string) *store.Store {
	db, err := store.Open(t.Context(), address)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, db.Close()) })
	testkit.Must(t, db.Unlock(t.Context(), "a test key that is long enough to be taken"))
	return db
}
