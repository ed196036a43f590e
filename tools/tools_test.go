package tools_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/callflow/callflow/nodes"
	"github.com/callflow/callflow/tools"
)

type result = nodes.ToolResult

const unknown = "; the outcome is unknown, and the action may have happened"

func open(t testing.TB, options tools.Options) nodes.Tools {
	t.Helper()
	box, err := tools.New(options)
	if err != nil {
		t.Fatal(err)
	}
	conversation := box.Open(nil)
	t.Cleanup(box.Close)
	t.Cleanup(conversation.Close)
	return conversation
}

// A site is a server on loopback that counts its requests.
type site struct {
	url  string
	hits atomic.Int32
}

func serve(t *testing.T, handler http.HandlerFunc) *site {
	s := &site{}
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.hits.Add(1)
		handler(w, r)
	}))
	t.Cleanup(listening.Close)
	s.url = listening.URL
	return s
}

func (s *site) allowed() tools.Options {
	return tools.Options{AllowHosts: []string{strings.TrimPrefix(s.url, "http://")}}
}

func expect(t *testing.T, got, want result) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("result (-want +got):\n%s", diff)
	}
}

func TestFuncsAndHandlers(t *testing.T) {
	says := func(text string, err error) tools.Func {
		return func(context.Context, *nodes.ToolCall) (string, error) { return text, err }
	}
	release := make(chan struct{})
	defer close(release)
	var logged strings.Builder
	conversation := open(t, tools.Options{
		Logger: slog.New(slog.NewTextHandler(&logged, nil)),
		Funcs: map[string]tools.Func{
			"mine":    says("by name", nil),
			"fails":   says("", errors.New("no such order")),
			"hurried": says("", fmt.Errorf("charging: %w", context.DeadlineExceeded)),
			"panics":  func(context.Context, *nodes.ToolCall) (string, error) { panic("hunter2") },
			"exits":   func(context.Context, *nodes.ToolCall) (string, error) { runtime.Goexit(); return "", nil },
			"deaf":    func(context.Context, *nodes.ToolCall) (string, error) { <-release; return "late", nil },
		},
		Handlers: map[nodes.ToolKind]tools.Func{nodes.ToolKnowledgeBase: says("by kind", nil)},
	})
	for _, c := range []struct {
		call nodes.ToolCall
		want result
	}{
		{nodes.ToolCall{Kind: nodes.ToolMCP, Name: "mine"}, result{Text: "by name"}},
		{nodes.ToolCall{Kind: nodes.ToolMCP, Name: "mine", Describe: true}, result{}},
		{nodes.ToolCall{Kind: nodes.ToolKnowledgeBase, Name: "mine"}, result{Text: "by name"}},
		{nodes.ToolCall{Kind: nodes.ToolKnowledgeBase, Name: "other"}, result{Text: "by kind"}},
		{nodes.ToolCall{Name: "fails"}, result{Text: "no such order", IsError: true}},
		{nodes.ToolCall{Name: "hurried"}, result{Text: "charging: context deadline exceeded" + unknown, IsError: true}},
		{nodes.ToolCall{Name: "panics"}, result{Failure: "the host's function for panics panicked" + unknown}},
		{nodes.ToolCall{Name: "exits"}, result{Failure: "the host's function for exits panicked" + unknown}},
		{nodes.ToolCall{Name: "deaf", Timeout: 20 * time.Millisecond}, result{Failure: "timed out after 20ms" + unknown}},
		{nodes.ToolCall{Kind: nodes.ToolHost, Name: "other"}, result{Failure: "the host has registered no function named other"}},
		{nodes.ToolCall{Kind: nodes.ToolBookAppointment, Name: "book"}, result{Failure: "the host has registered no handler for book, a tool of type book_appointment_cal"}},
	} {
		expect(t, conversation.Call(t.Context(), &c.call), c.want)
	}
	if log := logged.String(); !strings.Contains(log, "tools_test.go") || strings.Contains(log, "hunter2") {
		t.Errorf("want the panic's place but not its value, got %s", log)
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	expect(t, conversation.Call(cancelled, &nodes.ToolCall{Name: "mine"}), result{Failure: "cancelled"})
}

func TestMCP(t *testing.T) {
	orders := server.NewMCPServer("orders", "1")
	orders.AddTool(mcp.NewTool("status"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText("shipped"), nil
	})
	s := serve(t, server.NewStreamableHTTPServer(orders).ServeHTTP)
	call := &nodes.ToolCall{Kind: nodes.ToolMCP, Name: "status", Remote: "status", Arguments: []byte("{}"), Endpoint: &nodes.Endpoint{URL: s.url}}
	expect(t, open(t, s.allowed()).Call(t.Context(), call), result{Text: "shipped"})
}

func TestBadOptions(t *testing.T) {
	for _, options := range []tools.Options{{AllowHosts: []string{"not a host"}}, {MaxScripts: -1}} {
		if _, err := tools.New(options); err == nil {
			t.Errorf("accepted %+v", options)
		}
	}
}
