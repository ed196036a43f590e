package calls

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/auth"
	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/internal/serve/telemetry"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/voicetest"
	"github.com/callflow/callflow/interpreter"
)

const apiKey = "sk_test"

// A rig is a server with only the store and the calls, into which finished calls are put directly.
type rig struct {
	testing.TB
	env *server.Env
}

func newRig(t testing.TB, address string) rig {
	log := slog.New(slog.DiscardHandler)
	catalog, err := agents.Open(t.TempDir(), log)
	testkit.Must(t, err)
	db, err := store.Open(t.Context(), address)
	testkit.Must(t, err)
	testkit.Must(t, db.Unlock(t.Context(), "a test key that is long enough to be taken"))
	env := &server.Env{Agents: catalog, Keys: &auth.Ring{}, Log: log, Telemetry: telemetry.New(nil), Out: io.Discard, Store: db}
	env.Keys.Add(auth.Fixed(apiKey))
	env.Gate = &api.Gate{Keys: env.Keys, Log: log}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	keeper := New()
	keeper.KeepFor = server.Retention(36500 * server.Day)
	running, err := server.Start(listener, env, keeper.Part())
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, errors.Join(running.Shutdown(context.Background()), db.Close())) })
	return rig{t, env}
}

func (r rig) put(dossiers ...*dossier) {
	var changes []*store.CallChange
	for _, d := range dossiers {
		row := &store.Call{Key: fmt.Sprintf("%015d %s", d.Call.Started, d.Call.ID), Tenant: auth.DefaultTenant, Listed: true, Stage: store.StageDone}
		d.fill(row)
		changes = append(changes, &store.CallChange{First: true, Call: row, Live: store.LiveCall{Name: row.Key, Key: row.Key, Closed: time.Now()}})
	}
	_, err := r.env.Store.SaveCalls(r.Context(), changes)
	testkit.Must(r, err)
}

func (r rig) list(request string) gjson.Result {
	_, answer, err := voicetest.Fetch(r.Context(), "POST", r.env.BaseURL+"/v3/list-calls", apiKey, request)
	testkit.Must(r, err)
	return answer
}

// numbered returns call number n. Three start in each second, and their fields go round at different rates.
func numbered(n int) *dossier {
	c := call{
		ID: fmt.Sprint("c", n), Type: "phone_call", Status: statusOngoing, AgentID: fmt.Sprint("agent", n%3), AgentVersion: n % 2,
		Phone:   &Phone{Direction: "inbound", From: fmt.Sprint("+1555", n), To: fmt.Sprint("+1800", n%2)},
		Started: 1000 * int64(1+n/3), Storage: graph.StoreEverything,
		Metadata: json.RawMessage(fmt.Sprintf(`{"ticket": %d}`, n)), Variables: map[string]string{"tier": []string{"gold", "basic"}[n%2]},
	}
	if n > 0 {
		c.end(time.UnixMilli(c.Started+int64(n%7)*100), []string{"user_hangup", "agent_hangup"}[n%2])
		c.Analysis = &interpreter.Analysis{Sentiment: []string{"Positive", "Negative"}[n%2], Successful: new(n%3 == 0), Custom: map[string]any{"guests": n}}
	}
	if n == 3 {
		c.end(time.UnixMilli(c.Ended), "error_loop")
	}
	return &dossier{Version: formatVersion, Call: c, Tools: []toolUse{{"book", "mcp", n%4 != 0, int64(10 * n)}}}
}
