package mcpnode_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/callflow/callflow/mcpnode"
	"github.com/callflow/callflow/nodes"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// An exchange is one request to a fake, and the way to answer it.
type exchange struct {
	http.ResponseWriter `json:"-"`
	http                *http.Request
	ID                  json.RawMessage
	Method              string // or the HTTP method, where there is no JSON-RPC one
	Params              json.RawMessage
	Result              json.RawMessage
}

func (x *exchange) session() string { return x.http.Header.Get("Mcp-Session-Id") }

func (x *exchange) response(result string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, x.ID, result)
}

func (x *exchange) send(status int, contentType, body string) {
	x.Header().Set("Content-Type", contentType)
	x.WriteHeader(status)
	_, _ = io.WriteString(x, body)
}

func (x *exchange) result(result string) { x.send(200, "application/json", x.response(result)) }

func (x *exchange) stream(events string) { x.send(200, "text/event-stream", events) }

func (x *exchange) flush() { x.ResponseWriter.(http.Flusher).Flush() }

func (x *exchange) hang() { <-x.http.Context().Done() }

// forever writes text until the client leaves.
func (x *exchange) forever(text string, pause time.Duration) {
	for x.http.Context().Err() == nil {
		_, _ = io.WriteString(x, text)
		x.flush()
		time.Sleep(pause)
	}
}

func textResult(text string) string {
	return fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, text)
}

// A fake is a stateful server whose answers a test can replace, method by method.
type fake struct {
	*httptest.Server
	sessions, connections atomic.Int64

	mu   sync.Mutex
	seen []*exchange
}

type answers map[string]func(*exchange)

func newFake(t *testing.T, own answers) *fake {
	f := &fake{}
	f.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x := &exchange{ResponseWriter: w, http: r, Method: r.Method}
		body, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(body, x)
		f.mu.Lock()
		f.seen = append(f.seen, x)
		f.mu.Unlock()
		if answer := own[x.Method]; answer != nil {
			answer(x)
		} else {
			f.answer(x)
		}
	}))
	f.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			f.connections.Add(1)
		}
	}
	f.Start()
	t.Cleanup(f.Close)
	return f
}

func (f *fake) answer(x *exchange) {
	switch x.Method {
	case "initialize":
		x.Header().Set("Mcp-Session-Id", fmt.Sprint("s", f.sessions.Add(1)))
		x.result(`{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"fake","version":"1"}}`)
	case "tools/call":
		x.result(textResult(x.session()))
	default:
		x.WriteHeader(http.StatusAccepted)
	}
}

// requests returns those of one method, or all.
func (f *fake) requests(method string) []*exchange {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.seen), func(x *exchange) bool { return method != "" && x.Method != method })
}

func (f *fake) await(t *testing.T, method string, count int) []*exchange {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); len(f.requests(method)) < count; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("got %d of %s, want %d", len(f.requests(method)), method, count)
		}
	}
	return f.requests(method)
}

func (f *fake) endpoint() nodes.Endpoint { return nodes.Endpoint{URL: f.URL} }

func newClient(t testing.TB) *mcpnode.Client {
	client, err := mcpnode.New(mcpnode.Options{AllowHosts: []string{"localhost"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Flush(context.Background()) })
	return client
}

func open(t testing.TB, warm ...nodes.Endpoint) nodes.Tools {
	tools := newClient(t).Open(warm)
	t.Cleanup(tools.Close)
	return tools
}

func toolCall(endpoint nodes.Endpoint, name, arguments string) *nodes.ToolCall {
	return &nodes.ToolCall{Kind: nodes.ToolMCP, Name: "local_name", Remote: name, Arguments: json.RawMessage(arguments), Endpoint: &endpoint, Timeout: 5 * time.Minute}
}

func call(t testing.TB, tools nodes.Tools, endpoint nodes.Endpoint) nodes.ToolResult {
	return tools.Call(t.Context(), toolCall(endpoint, "tool", "{}"))
}
