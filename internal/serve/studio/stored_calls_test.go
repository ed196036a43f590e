package studio

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/internal/serve/auth"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/pasttest"
)

// storeCalls puts calls in a database, in the first format of stored calls.
func storeCalls(t testing.TB, db *store.Store, calls ...pasttest.Call) {
	for batch := range slices.Chunk(calls, 1000) {
		var changes []*store.CallChange
		stored := map[string]bool{}
		for _, c := range batch {
			changes = append(changes, changeOf(t, c, stored))
		}
		_, err := db.SaveCalls(t.Context(), changes)
		testkit.Must(t, err)
	}
}

func changeOf(t testing.TB, c pasttest.Call, storedFlows map[string]bool) *store.CallChange {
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

// openStore returns an unlocked store that lasts as long as the test.
func openStore(t testing.TB, address string) *store.Store {
	db, err := store.Open(t.Context(), address)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, db.Close()) })
	testkit.Must(t, db.Unlock(t.Context(), "a test key that is long enough to be taken"))
	return db
}
