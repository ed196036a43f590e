package mcpnode_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callflow/callflow/internal/testkit/demoserver"
	"github.com/callflow/callflow/nodes"
)

// restartable serves a handler that restart replaces, which loses its sessions.
func restartable(t testing.TB, start func() http.Handler) (endpoint nodes.Endpoint, restart func()) {
	var current atomic.Pointer[http.Handler]
	restart = func() { current.Store(new(start())) }
	restart()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*current.Load()).ServeHTTP(w, r) }))
	t.Cleanup(server.Close)
	return nodes.Endpoint{URL: server.URL}, restart
}

func TestOfficialGoSDK(t *testing.T) {
	type order struct {
		ZIP string `json:"zip"`
	}
	for _, options := range []sdk.StreamableHTTPOptions{{}, {JSONResponse: true}, {Stateless: true}, {Stateless: true, JSONResponse: true}} {
		t.Run(fmt.Sprintf("stateless=%v,json=%v", options.Stateless, options.JSONResponse), func(t *testing.T) {
			var runs atomic.Int64
			server := sdk.NewServer(&sdk.Implementation{Name: "official", Version: "1"}, &sdk.ServerOptions{PageSize: 1})
			sdk.AddTool(server, &sdk.Tool{Name: "echo"}, func(_ context.Context, _ *sdk.CallToolRequest, in order) (*sdk.CallToolResult, order, error) {
				runs.Add(1)
				return nil, in, nil
			})
			sdk.AddTool(server, &sdk.Tool{Name: "fail"}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
				return nil, nil, errors.New("out of stock")
			})
			t.Cleanup(func() {
				for session := range server.Sessions() {
					session.Close()
				}
			})
			endpoint, restart := restartable(t, func() http.Handler {
				return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &options)
			})

			listed, err := newClient(t).ListTools(t.Context(), endpoint)
			if err != nil || len(listed) != 2 || !strings.Contains(string(listed[0].OutputSchema), "zip") {
				t.Errorf("listed %s, %v", listed, err)
			}
			tools := open(t)
			const zip = `{"zip":"05467"}`
			for n := range int64(2) {
				if got := tools.Call(t.Context(), toolCall(endpoint, "echo", zip)); got.Text != zip || string(got.Structured) != zip || runs.Load() != n+1 {
					t.Errorf("after %d restarts: %+v, and %d runs", n, got, runs.Load())
				}
				restart()
			}
			if got := tools.Call(t.Context(), toolCall(endpoint, "fail", "{}")); !got.IsError || got.Text != "out of stock" {
				t.Errorf("a tool's error: %+v", got)
			}
			if got := tools.Call(t.Context(), toolCall(endpoint, "nothing", "{}")); !strings.Contains(got.Failure, "unknown tool") {
				t.Errorf("an unknown tool: %+v", got)
			}
		})
	}
}

func TestExampleServerKeepsASessionAndSurvivesARestart(t *testing.T) {
	endpoint, restart := restartable(t, func() http.Handler { return demoserver.Handler("") })
	tools := open(t)
	charge := toolCall(endpoint, "charge_payment", `{"account_id":"1001","amount":10}`)
	tools.Call(t.Context(), toolCall(endpoint, "verify_identity", `{"account_id":"1001","zip":"05467"}`))
	if got := tools.Call(t.Context(), charge); !strings.Contains(got.Text, "PAY-5001") {
		t.Errorf("in the verified session: %+v", got)
	}
	restart()
	if got := tools.Call(t.Context(), charge); !got.IsError || got.Text != "account 1001 is not verified" {
		t.Errorf("after a restart: %+v", got)
	}
}

// BenchmarkWarmCall includes the example server's own work, on loopback.
func BenchmarkWarmCall(b *testing.B) {
	endpoint, _ := restartable(b, func() http.Handler { return demoserver.Handler("") })
	tools := open(b, endpoint)
	lookup := toolCall(endpoint, "get_order", `{"order_id":"A1234"}`)
	b.ReportAllocs()
	for b.Loop() {
		if got := tools.Call(b.Context(), lookup); got.Structured == nil {
			b.Fatalf("got %+v", got)
		}
	}
}
