package main

import (
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/auth"
	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/serve/telemetry"
	"github.com/callflow/callflow/internal/serve/threads"
	"github.com/callflow/callflow/internal/testkit/llmtest"
	"github.com/callflow/callflow/llm"
)

func TestTheAppChecksEachRouteAndSurvivesDroppedConnections(t *testing.T) {
	standIn := llmtest.Func(t, func(request llmtest.Request) llmtest.Reply {
		if last := request.Messages[len(request.Messages)-1]; last.Role == "tool" {
			return llmtest.Say(last.Content)
		}
		return llmtest.Call("navigate_to", `{"screen":"`+request.LastUser()+`"}`)
	})
	log := slog.New(slog.DiscardHandler)
	model, modelErr := llm.New(llm.Options{BaseURL: standIn.URL, Model: "test"})
	catalog, catalogErr := agents.Open("..", log)
	listener, listenErr := net.Listen("tcp", "127.0.0.1:0")
	if err := errors.Join(modelErr, catalogErr, listenErr); err != nil {
		t.Fatal(err)
	}
	env := &server.Env{Agents: catalog, Keys: &auth.Ring{}, Model: model, Log: log, Telemetry: telemetry.New(nil), DB: filepath.Join(t.TempDir(), "app.db")}
	env.Keys.Add(auth.Fixed("sk_test"))
	running, err := server.Start(listener, env, threads.Part(threads.Defaults()))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = running.Shutdown(t.Context()) }()

	// Every other request is carried out, but its answer is lost.
	var requests atomic.Int64
	unreliable := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1)%2 == 1 {
			env.Mux.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		env.Mux.ServeHTTP(w, r)
	}))
	defer unreliable.Close()

	var out strings.Builder
	err = app{server: unreliable.URL, key: "sk_test", user: "user_123", out: &out}.chat([]string{"/profile", "/admin", "/profile/../admin"})
	const want = `app: opened /profile
assistant: {"navigated_to":"/profile"}
assistant: Error: this user may not open that screen
assistant: Error: the app has no such screen
`
	if err != nil || out.String() != want || standIn.Count() != 6 {
		t.Errorf("got %v after %d model requests:\n%s", err, standIn.Count(), out.String())
	}
}
