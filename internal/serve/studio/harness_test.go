package studio

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/auth"
	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/testkit"
)

const editorKey = "editor-key"

type testKeys map[string]auth.Key

func (keys testKeys) Check(_ context.Context, secret string) (auth.Key, error) {
	if key, known := keys[secret]; known {
		return key, nil
	}
	return auth.Key{}, auth.ErrUnknown
}

// A client sends the page's requests to a studio in this process.
type client struct {
	testkit.Folder
	env *server.Env
	key string
}

func serve(f testkit.Folder, options Options, env *server.Env) *client {
	start(f.T, f.Path, options, env)
	return &client{f, env, editorKey}
}

func start(t testing.TB, folder string, options Options, env *server.Env) {
	var err error
	env.Mux = &server.Mux{}
	env.Log = slog.New(slog.DiscardHandler)
	env.Out = &bytes.Buffer{}
	env.Keys = &auth.Ring{}
	env.Keys.Add(testKeys{editorKey: {Tenant: auth.DefaultTenant, Edit: true}, "other": {Tenant: "other/..", Edit: true}, "reader": {}, "voice": {VoiceOnly: true, Edit: true}})
	env.Agents, err = agents.Open(folder, env.Log)
	testkit.Must(t, err)
	stop := Start(env, options)
	t.Cleanup(func() { testkit.Must(t, stop.Close()) })
}

func open(t *testing.T, sources ...string) *client {
	return serve(testkit.NewFolder(t, sources...), Options{}, &server.Env{})
}

func (c *client) send(method, path, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, path, strings.NewReader(body))
	response := httptest.NewRecorder()
	request.Header.Set("X-API-Key", c.key)
	c.env.Mux.ServeHTTP(response, request)
	return response
}

// expect sends a request to the API, and returns the body of an answer with this status.
func (c *client) expect(status int, method, path, body string) string {
	c.T.Helper()
	response := c.send(method, "/studio/api/"+path, body)
	text, _ := io.ReadAll(response.Body)
	if response.Code != status {
		c.T.Fatalf("%s %s: got %d, want %d: %s", method, path, response.Code, status, text)
	}
	return string(text)
}

func fetch[T any](c *client, method, path, body string) (value T) {
	c.T.Helper()
	testkit.Must(c.T, json.Unmarshal([]byte(c.expect(http.StatusOK, method, path, body)), &value))
	return value
}

type shownAgent struct {
	drawing
	Version  string
	Broken   bool
	Inputs   []string
	Source   json.RawMessage
	Problems []struct{ Node, Severity string }
}

func (c *client) agent(id string) shownAgent {
	c.T.Helper()
	return fetch[shownAgent](c, "GET", "agents/"+id, "")
}

func (c *client) edit(status int, id, edits string) string {
	c.T.Helper()
	return c.expect(status, "PATCH", "agents/"+id, `{"version":"`+c.agent(id).Version+`","edits":[`+edits+`]}`)
}
