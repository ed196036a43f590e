package mcpnode_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/nodes"
)

func TestRealServersOfOneRevision(t *testing.T) {
	var runs atomic.Int64
	for name, start := range map[string]func(version string) http.Handler{
		"official": func(version string) http.Handler {
			s := sdk.NewServer(&sdk.Implementation{Name: "official", Version: "1"}, &sdk.ServerOptions{SupportedProtocolVersions: []string{version}})
			sdk.AddTool(s, &sdk.Tool{Name: "tool"}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
				runs.Add(1)
				return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "ran"}}}, nil, nil
			})
			return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, &sdk.StreamableHTTPOptions{Stateless: true})
		},
		"mcp-go": func(version string) http.Handler {
			s := server.NewMCPServer("other", "1")
			s.AddTool(mcp.NewTool("tool"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				runs.Add(1)
				return mcp.NewToolResultText("ran"), nil
			})
			return server.NewStreamableHTTPServer(s, server.WithStreamableHTTPProtocolVersions(version))
		},
	} {
		for _, version := range []string{"2025-03-26", "2025-11-25", "2026-07-28"} {
			t.Run(name+" "+version, func(t *testing.T) {
				runs.Store(0)
				endpoint, _ := restartable(t, func() http.Handler { return start(version) })
				testkit.Equal(t, call(t, open(t), endpoint), nodes.ToolResult{Text: "ran"})
				testkit.Equal(t, runs.Load(), 1)
			})
		}
	}
}

func (x *exchange) refuse(status int, details string) {
	x.send(status, "application/json", fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":%s}`, x.ID, details))
}

func TestRefusalsOfTheFirstRevision(t *testing.T) {
	const (
		named   = `{"code":-32602,"message":"Unsupported protocol version","data":{"supported":["2099-01-01","2025-11-25"]}}`
		missing = `{"code":-32601,"message":"Method not found"}`
		future  = `{"code":-32022,"message":"Unsupported protocol version","data":{"supported":["2099-01-01"]}}`
	)
	for name, c := range map[string]struct {
		refuse       func(*exchange)
		serves, want string
	}{
		"names its revisions":  {func(x *exchange) { x.refuse(200, named) }, "2025-11-25", "2025-11-25"},
		"gives no reason":      {func(x *exchange) { x.WriteHeader(http.StatusBadRequest) }, "2025-11-25", "2025-11-25"},
		"has no handshake":     {func(x *exchange) { x.refuse(404, missing) }, "2026-07-28", "2026-07-28"},
		"answers with the new": {func(x *exchange) { x.result(`{"protocolVersion":"2026-07-28"}`) }, "2026-07-28", "2026-07-28"},
		"is too new":           {func(x *exchange) { x.refuse(400, future) }, "2099-01-01", "HTTP 400 Bad Request: Unsupported protocol version"},
		"wants a token":        {func(x *exchange) { x.refuse(401, named) }, "2025-11-25", "HTTP 401 Unauthorized: Unsupported protocol version"},
	} {
		opening := func(x *exchange) {
			if strings.Contains(string(x.Params), c.serves) {
				x.result(fmt.Sprintf(`{"protocolVersion":%q,"supportedVersions":[%[1]q]}`, c.serves))
			} else {
				c.refuse(x)
			}
		}
		f := newFake(t, answers{
			"initialize": opening, "server/discover": opening,
			"tools/call": func(x *exchange) { x.result(textResult(x.http.Header.Get("Mcp-Protocol-Version"))) },
		})
		if got := call(t, open(t), f.endpoint()); got.Text+got.Failure != c.want {
			t.Errorf("a server that %s: got %+v, want %s", name, got, c.want)
		}
	}
}

func TestAnArgumentGoesInTheHeaderThatItsSchemaNames(t *testing.T) {
	f := newFake(t, answers{
		"initialize":      func(x *exchange) { x.WriteHeader(http.StatusBadRequest) },
		"server/discover": func(x *exchange) { x.result(`{"supportedVersions":["2026-07-28"]}`) },
		"tools/list": func(x *exchange) {
			x.result(`{"tools":[{"name":"search","inputSchema":{"properties":{"region":{"type":"string","x-mcp-header":"Region"}}}}]}`)
		},
		"tools/call": func(x *exchange) { x.result(textResult(x.http.Header.Get("Mcp-Param-Region"))) },
	})
	testkit.Equal(t, open(t).Call(t.Context(), toolCall(f.endpoint(), "search", `{"region":"eu"}`)), nodes.ToolResult{Text: "eu"})
}
