package studio

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/auth"
	"github.com/callflow/callflow/internal/serve/server"
)

const editorKey = "editor-key"

// A folder is a directory of flows for one test.
type folder struct {
	t    *testing.T
	path string
}

// newFolder copies files, and the files of directories, into a new folder.
func newFolder(t *testing.T, sources ...string) folder {
	f := folder{t, t.TempDir()}
	for _, source := range sources {
		if data, err := os.ReadFile(source); err == nil {
			f.write(filepath.Base(source), string(data))
		} else {
			must(t, os.CopyFS(f.path, os.DirFS(source)))
		}
	}
	return f
}

func (f folder) write(name, text string) {
	f.t.Helper()
	must(f.t, os.WriteFile(filepath.Join(f.path, name), []byte(text), 0o644))
}

func (f folder) read(name string) string {
	f.t.Helper()
	data, err := os.ReadFile(filepath.Join(f.path, name))
	must(f.t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// missing skips a test that lacks something, except in CI.
func missing(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal("there is no", what)
	}
	t.Skip("there is no", what)
}

type testKeys map[string]auth.Key

func (keys testKeys) Check(_ context.Context, secret string) (auth.Key, error) {
	if key, known := keys[secret]; known {
		return key, nil
	}
	return auth.Key{}, auth.ErrUnknown
}

// A client sends the page's requests to a studio in this process.
type client struct {
	folder
	env *server.Env
	key string
}

func serve(f folder, options Options, env *server.Env) *client {
	var err error
	env.Mux, env.Log, env.Out, env.Keys = http.NewServeMux(), slog.New(slog.DiscardHandler), &bytes.Buffer{}, &auth.Ring{}
	env.Keys.Add(testKeys{editorKey: {Edit: true}, "reader": {}, "voice": {VoiceOnly: true, Edit: true}})
	env.Agents, err = agents.Open(f.path, env.Log)
	must(f.t, err)
	stop := Start(env, options)
	f.t.Cleanup(func() { must(f.t, stop.Close()) })
	return &client{f, env, editorKey}
}

func open(t *testing.T, sources ...string) *client {
	return serve(newFolder(t, sources...), Options{}, &server.Env{})
}

func (c *client) send(method, path, body string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("X-API-Key", c.key)
	c.env.Mux.ServeHTTP(response, request)
	return response
}

// expect sends a request to the API, and returns the body of an answer with this status.
func (c *client) expect(status int, method, path, body string) string {
	c.t.Helper()
	response := c.send(method, "/studio/api/"+path, body)
	text, _ := io.ReadAll(response.Body)
	if response.Code != status {
		c.t.Fatalf("%s %s: got %d, want %d: %s", method, path, response.Code, status, text)
	}
	return string(text)
}

func fetch[T any](c *client, method, path, body string) (value T) {
	c.t.Helper()
	must(c.t, json.Unmarshal([]byte(c.expect(http.StatusOK, method, path, body)), &value))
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
	c.t.Helper()
	return fetch[shownAgent](c, "GET", "agents/"+id, "")
}

func (c *client) edit(status int, id, edits string) string {
	c.t.Helper()
	return c.expect(status, "PATCH", "agents/"+id, `{"version":"`+c.agent(id).Version+`","edits":[`+edits+`]}`)
}
