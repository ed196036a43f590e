package threads_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/auth"
	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/serve/telemetry"
	"github.com/callflow/callflow/internal/serve/threads"
	"github.com/callflow/callflow/internal/testkit/apitest"
	"github.com/callflow/callflow/internal/testkit/storetest"
	"github.com/callflow/callflow/nodes"
	"github.com/callflow/callflow/tools"
)

type body = apitest.Body

const (
	apiKey        = "sk_test"
	encryptionKey = "a test key that is long enough to be taken"

	running          = "AGENT_STATUS_RUNNING"
	queued           = "AGENT_STATUS_QUEUED"
	awaitingClient   = "AGENT_STATUS_AWAITING_CLIENT_TOOLS"
	awaitingApproval = "AGENT_STATUS_AWAITING_APPROVAL"
	completed        = "AGENT_STATUS_COMPLETED"
	failed           = "AGENT_STATUS_FAILED"
	cancelled        = "AGENT_STATUS_CANCELLED"
)

// A world is a database, a folder of flows, a model and an MCP server, with any
// number of callflow servers on them.
type world struct {
	t         testing.TB
	db, flows string
	options   *threads.Options
	env       map[string]string
	model     nodes.Model
	office    *mcpserver.MCPServer
	officeURL string
	// release lets the model answer "slow", and the tool slow return.
	release chan struct{}
	// held gets a value when either has begun to wait, and abandoned when the model was cancelled.
	held, abandoned chan struct{}
	output          lockedBuffer

	mu       sync.Mutex
	calls    []string
	requests []*nodes.ModelRequest
}

type lockedBuffer struct {
	mu sync.Mutex
	bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.Buffer.Write(p)
}

func newWorld(t testing.TB, db string) *world {
	w := &world{
		t: t, db: db, flows: t.TempDir(), options: threads.Defaults(), env: map[string]string{"CALLFLOW_ENCRYPTION_KEY": encryptionKey},
		release: make(chan struct{}), held: make(chan struct{}, 100), abandoned: make(chan struct{}, 100),
		office: mcpserver.NewMCPServer("office", "1"),
	}
	w.model = w
	w.options.Getenv = func(name string) string { return w.env[name] }
	for _, name := range []string{"read_note", "write_note", "send_mail", "slow"} {
		w.addTool(name)
	}
	office := httptest.NewServer(mcpserver.NewStreamableHTTPServer(w.office))
	t.Cleanup(func() { office.CloseClientConnections(); office.Close() })
	w.officeURL = office.URL
	w.options.PlatformFile = filepath.Join(t.TempDir(), "platform.yaml")
	must(t, os.WriteFile(w.options.PlatformFile, fmt.Appendf(nil, `mcps:
  - {id: office, url: %q, approval: never, tools: {write_note: always, send_mail: always}}
  - {id: private, url: "http://127.0.0.2:1/mcp"}
`, office.URL), 0o600))
	must(t, os.CopyFS(w.flows, os.DirFS("testdata/flows")))
	return w
}

// onSQLite runs a test that does not depend on the kind of database.
func onSQLite(t *testing.T) *world {
	t.Parallel()
	return newWorld(t, storetest.New(t, "sqlite"))
}

func onBoth(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		t.Parallel()
		test(t, newWorld(t, db))
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w *world) addTool(name string) {
	w.office.AddTool(mcp.NewTool(name, mcp.WithString("text")), func(ctx context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		done := name + " " + call.GetString("text", "")
		w.mu.Lock()
		w.calls = append(w.calls, done)
		w.mu.Unlock()
		if name == "slow" {
			_ = w.hold(ctx)
		}
		return mcp.NewToolResultText("did " + done), nil
	})
}

func (w *world) hold(ctx context.Context) error {
	w.held <- struct{}{}
	select {
	case <-w.release:
		return nil
	case <-ctx.Done():
		w.abandoned <- struct{}{}
		return ctx.Err()
	}
}

func (w *world) toolCalls() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(w.calls, ", ")
}

func (w *world) lastRequest() *nodes.ModelRequest {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.requests[len(w.requests)-1]
}

// Complete is a model that does as the user says. "call a {}; b {} then c {}" makes
// two batches of calls, and then repeats the results. Other words are echoed.
// A message that ends in "slow" waits for release.
func (w *world) Complete(ctx context.Context, request *nodes.ModelRequest, _ func(string)) (reply nodes.ModelReply, err error) {
	w.mu.Lock()
	w.requests = append(w.requests, request)
	w.mu.Unlock()
	var said string
	var results []string
	for _, m := range request.Messages {
		switch m.Role {
		case "user":
			said, results = m.Content, nil
		case "tool":
			results = append(results, m.Content)
		}
	}
	if strings.HasSuffix(said, "slow") {
		err = w.hold(ctx)
	} else if said == "fail" {
		return reply, io.ErrUnexpectedEOF
	} else if said == "ramble" {
		return nodes.ModelReply{Text: "And so on and", CutBy: "length"}, nil
	}
	script, calls := strings.CutPrefix(strings.TrimSuffix(said, " slow"), "call ")
	if !calls || strings.HasSuffix(said, "stop") {
		return nodes.ModelReply{Text: "You said: " + said}, err
	}
	done := len(results)
	for batch := range strings.SplitSeq(script, " then ") {
		done -= strings.Count(batch, "; ") + 1
		if done < 0 {
			for i, call := range strings.Split(batch, "; ") {
				name, arguments, _ := strings.Cut(call, " ")
				reply.Calls = append(reply.Calls, nodes.FunctionCall{ID: fmt.Sprint("call_", i), Name: name, Arguments: arguments})
			}
			return reply, nil
		}
	}
	return nodes.ModelReply{Text: strings.Join(results, " | ")}, nil
}

// A client talks to one server, and checks each reply against the OpenAPI document.
type client struct {
	apitest.Client
	t testing.TB
	// stop shuts the server down, giving its work this long.
	stop func(time.Duration)
}

func (w *world) start() client {
	w.t.Helper()
	c, err := w.tryStart(auth.Fixed(apiKey))
	must(w.t, err)
	return c
}

func (w *world) tryStart(keys ...auth.Keys) (client, error) {
	log := slog.New(slog.NewTextHandler(&w.output, nil))
	catalog, err := agents.Open(w.flows, log)
	must(w.t, err)
	box, err := tools.New(tools.Options{AllowHosts: []string{"127.0.0.1"}})
	must(w.t, err)
	w.t.Cleanup(box.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(w.t, err)
	env := &server.Env{
		Agents: catalog, Keys: &auth.Ring{}, Model: w.model, Tools: box, AllowHosts: []string{"127.0.0.1"}, Log: log,
		Variables: map[string]string{"office_url": w.officeURL}, Telemetry: telemetry.New(nil), DB: w.db, Out: &w.output,
	}
	for _, source := range keys {
		env.Keys.Add(source)
	}
	started, err := server.Start(listener, env, threads.Part(w.options))
	if err != nil {
		return client{}, err
	}
	var once sync.Once
	stop := func(patience time.Duration) {
		once.Do(func() {
			ctx, cancel := context.WithTimeout(context.Background(), patience)
			defer cancel()
			must(w.t, started.Shutdown(ctx))
		})
	}
	w.t.Cleanup(func() { stop(50 * time.Millisecond) })
	return client{apitest.Client{URL: env.BaseURL, Key: apiKey, User: "user_123"}, w.t, stop}, nil
}

func (c client) post(name string, request any, header ...string) apitest.Reply {
	c.t.Helper()
	reply, err := c.Post(context.Background(), name, request, header...)
	must(c.t, err)
	conforms(c.t, name, request, reply)
	return reply
}

func (c client) ok(name string, request any, header ...string) apitest.Reply {
	c.t.Helper()
	reply := c.post(name, request, header...)
	if reply.Status != http.StatusOK {
		c.t.Fatalf("%s: %d %s", name, reply.Status, reply.Raw)
	}
	return reply
}

func (c client) refused(name string, request any, status int, code, words string) {
	c.t.Helper()
	if reply := c.post(name, request); reply.Status != status || reply.Text("error.code") != code || !strings.Contains(reply.Text("error.message"), words) {
		c.t.Errorf("%s: got %d %.300s, want %d %s with %q", name, reply.Status, reply.Raw, status, code, words)
	}
}

func with(base body, more body) body {
	joined := maps.Clone(base)
	maps.Copy(joined, more)
	return joined
}

var appTools = []body{
	{"name": "navigate_to", "serverId": "client", "description": "Navigate the app to a given screen", "parametersJsonSchema": body{
		"type": "object", "properties": body{"screen": body{"type": "string"}}, "required": []string{"screen"},
	}},
	{"name": "vibrate"},
}

const openProfile = `call navigate_to {"screen":"/profile"}`

// A thread is a client with one conversation.
type thread struct {
	client
	id string
}

// create makes a thread, by default with the app's tools.
func (c client) create(request body) thread {
	c.t.Helper()
	request = with(body{"defaultGenerationConfig": body{"clientTools": appTools}}, request)
	return thread{c, c.ok("create-thread", request).Text("thread.threadId")}
}

func (c client) createWithOffice(request body) thread {
	c.t.Helper()
	return c.create(with(body{"defaultGenerationConfig": body{"clientTools": appTools, "mcpServerIds": []string{"office"}}}, request))
}

func (th thread) at(other client) thread { return thread{other, th.id} }
func (th thread) ref(more body) body     { return with(body{"conversationKey": th.id}, more) }
func (th thread) message(text string, more body) body {
	return with(apitest.Message(th.id, text), more)
}

func (th thread) say(text string) apitest.Reply {
	th.t.Helper()
	return th.ok("send-message-sync", th.message(text, nil))
}

func (th thread) state() apitest.Reply {
	th.t.Helper()
	return th.ok("conversation-state", th.ref(nil))
}

// result is the body that answers one call of a reply.
func (th thread) result(pause apitest.Reply, index int, result body) body {
	call := pause.Get("pendingClientTools").Array()[index]
	return th.ref(body{"clientToolCursor": pause.Get("clientToolCursor").Int(), "results": []body{
		with(body{"toolCallId": call.Get("id").String(), "toolName": call.Get("name").String()}, result),
	}})
}

func (th thread) answer(pause apitest.Reply, index int, value any) apitest.Reply {
	th.t.Helper()
	return th.ok("submit-client-tool-results-sync", th.result(pause, index, body{"resultJson": value}))
}

// await polls until a run, or with "" the latest, has a status.
func (th thread) await(run, status string) apitest.Reply {
	th.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if state := th.ok("conversation-state", th.ref(body{"runId": run})); state.Text("status") == status {
			return state
		} else if time.Now().After(deadline) {
			th.t.Fatalf("run %s never became %s: %s", cmp.Or(run, "(latest)"), status, state.Raw)
		}
	}
}

// expect checks a reply's status, and the text of its messages.
func expect(t testing.TB, reply apitest.Reply, status string, messages ...string) {
	t.Helper()
	equal(t, reply.Text("status"), status)
	equal(t, strings.Join(reply.Texts("messages.#.content.0.content"), "\n"), strings.Join(messages, "\n"))
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got:\n%v\nwant:\n%v", got, want)
	}
}
