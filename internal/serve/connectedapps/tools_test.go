package connectedapps

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"
	"pgregory.net/rapid"

	_ "github.com/callflow/callflow/internal/testkit/seedtest"
)

func TestDiscover(t *testing.T) {
	r := newRig(t, fixture)
	tools, failures := r.Discover(t.Context(), ann, []string{"shop", "locked", "own.shop", "shop", "gone", "pipedream:google_calendar"}, []string{"find_slots"})
	var got []string
	for _, tool := range tools {
		got = append(got, fmt.Sprint(tool.Alias, " ", tool.NeedsApproval))
	}
	for _, failure := range failures {
		got = append(got, failure.ServerID+": "+failure.Message)
	}
	want := []string{
		"charge_payment true", "shop_find_slots true", "shop_get_order false", "verify_identity false", "own_shop_get_order false",
		"google_calendar-create-event true", "google_calendar-list-events false",
		"locked: HTTP 401 Unauthorized: missing or wrong bearer token", `gone: there is no MCP server "gone"`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if tools, failures := r.Discover(t.Context(), ann, []string{"shop", "own.shop"}, make([]string, maxTools-2)); len(tools) != 1 || len(failures) != 1 {
		t.Errorf("with room for two tools: %v, %v", tools, failures)
	}
}

func TestToolsAreFoundAfreshAndArgumentsGoAsTheyAre(t *testing.T) {
	tools := mcpserver.NewMCPServer("memory", "1", mcpserver.WithToolCapabilities(false))
	live := httptest.NewServer(mcpserver.NewStreamableHTTPServer(tools))
	defer live.Close()
	r := newRig(t, fixture, "SHOP_URL", live.URL)
	r.expect(ann, "list-mcp-tools", `{"serverId":"own.shop"}`, `{"tools":[]}`)

	tools.AddTool(mcp.NewTool("get_order", mcp.WithDescription("Uses "+shopToken)), func(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		seen := []string{call.Header.Get("X-User"), call.GetString("user_id", ""), call.Header.Get("Authorization")}
		return mcp.NewToolResultStructured(map[string]any{"seen": seen}, strings.Join(seen, " ")), nil
	})
	r.pick(r.post(ann, "list-mcp-tools", `{"serverId":"own.shop"}`), "tools.#.description", `["Uses ***"]`)
	r.expect(ann, "call-mcp-tool", `{"serverId":"own.shop","name":"get_order","argumentsJson":{"user_id":"bob"}}`,
		`{"isError":false,"content":"acme/ann bob ***","structuredContent":{"seen":["acme/ann","bob","***"]}}`)
}

func TestCallsShareTheSessionsGiven(t *testing.T) {
	r := newRig(t, fixture)
	sessions := r.mcp.Open(nil)
	defer sessions.Close()
	call := func(server, name, arguments string) string {
		result := r.Call(t.Context(), sessions, ann, server, name, json.RawMessage(arguments))
		return result.Text + result.Failure
	}
	call("shop", "verify_identity", `{"account_id":"1001","zip":"05467"}`)
	got := []string{call("shop", "charge_payment", `{"account_id":"1001","amount":10}`), call("shop", "book_appointment", `{}`), call("locked", "get_order", `{}`)}
	want := []string{
		`{"confirmation":"PAY-5001","amount":10,"balance":240}`,
		`MCP call failed: server "shop" has no tool "book_appointment"`,
		"MCP call failed: HTTP 401 Unauthorized: missing or wrong bearer token",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhoMayUseWhat(t *testing.T) {
	r := newRig(t, fixture)
	for caller, want := range map[Caller]string{
		ann:              `["shop","own.shop","locked","pipedream:slack"]`,
		otherAnn:         `["shop","locked"]`,
		{Tenant: "acme"}: `["shop","locked"]`,
	} {
		r.pick(r.post(caller, "list-mcp-servers", ""), "servers.#.serverId", want)
	}
	for _, test := range []struct {
		caller Caller
		ids    []string
		want   string
	}{
		{ann, []string{"shop", "own.shop", "pipedream:slack", "pipedream:notion"}, "<nil>"},
		{ann, []string{"own-shop"}, `there is no MCP server "own-shop"; did you mean "own.shop"?`},
		{otherAnn, []string{"own.shop"}, `there is no MCP server "own.shop"`},
		{otherAnn, []string{"pipedream:slack"}, `there is no MCP server "pipedream:slack": the app is not among this server's connected_apps`},
		{otherAnn, []string{"pipedream:app_slack1"}, `there is no MCP server "pipedream:app_slack1": the app is not among this server's connected_apps`},
		{ann, []string{"pipedream:notion,slack"}, `there is no MCP server "pipedream:notion,slack": an app's slug looks like google_calendar`},
		{Caller{Tenant: "acme"}, []string{"own.shop"}, `MCP server "own.shop" acts for a user: send the header X-On-Behalf-Of`},
		{ann, make([]string, 21), "21 MCP servers are selected; the limit is 20"},
	} {
		if got := fmt.Sprint(r.Check(test.caller, test.ids)); got != test.want {
			t.Errorf("%v selects %q\n got %s\nwant %s", test.caller, test.ids, got, test.want)
		}
	}
}

func TestDirectCall(t *testing.T) {
	r := newRig(t, fixture)
	for body, want := range map[string]string{
		`"shop","name":"get_order","argumentsJson":{"order_id":"D4567"}`:                   `{"isError":false,"content":"{\"order_id\":\"D4567\"`,
		`"shop","name":"find_slots","argumentsJson":{"date":"2026-01-05"}`:                 `403 approval_required`,
		`"shop","name":"find_slots","argumentsJson":{"date":"2026-01-05"},"approved":true`: `{"isError":false`,
		`"shop","name":"book_appointment","approved":true`:                                 `404 tool_not_found`,
		`"shop","name":"get_ordr"`:                                                         `404 tool_not_found: server "shop" has no tool "get_ordr"; did you mean "get_order"?`,
		`"shop","name":"get_order"`:                                                        `400 invalid_arguments: argumentsJson does not fit the tool's schema: missing property 'order_id'`,
		`"shop","name":"get_order","argumentsJson":"{}"`:                                   `400 invalid_request: argumentsJson must be an object`,
		`"shop"`:                      `400 invalid_request: name is required`,
		`"","name":"get_order"`:       `400 invalid_request: serverId is required`,
		`"gone","name":"get_order"`:   `404 mcp_server_not_found`,
		`"locked","name":"get_order"`: `502 mcp_server_failed: Couldn't list this server's tools: HTTP 401`,
	} {
		r.expect(ann, "call-mcp-tool", `{"serverId":`+body+`}`, want)
	}
}

func TestGetMCPTools(t *testing.T) {
	r := newRig(t, "")
	const listed = `[{"name":"book_appointment","description":"Book a free slot for a person.","inputSchema":{`
	for path, want := range map[string]string{
		"agent?mcp_id=shop":                     listed,
		"agent?mcp_id=Orders":                   listed,
		"agent":                                 "400 invalid_request: the query parameter mcp_id is required",
		"agnt?mcp_id=shop":                      "404 agent_not_found",
		"agent?mcp_id=gone":                     `404 mcp_server_not_found: the flow has no MCP server "gone"; it has shop, locked, unset`,
		"agent?mcp_id=locked":                   "502 mcp_server_failed: Couldn't list this server's tools: HTTP 401",
		"agent?mcp_id=unset":                    `409 mcp_server_incomplete: Couldn't list this server's tools: variable "other_token" is not set`,
		"agent?mcp_id=shop&component_id=part":   "409 mcp_server_incomplete: Couldn't list this server's tools: the URL does not start with http",
		"agent?mcp_id=locked&component_id=part": `404 mcp_server_not_found: component "part" has no MCP server "locked"; it has shop`,
	} {
		if got := r.send(ann, http.MethodGet, "/get-mcp-tools/"+path, ""); !strings.HasPrefix(got, want) {
			t.Errorf("%s\n got %.200s\nwant %s", path, got, want)
		}
	}
}

func TestAliasesAreUniqueAndFitAModel(t *testing.T) {
	name := rapid.StringMatching(`(x{62})?[ab_.é2]{1,3}`)
	fits := regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	rapid.Check(t, func(t *rapid.T) {
		taken := rapid.SliceOf(name).Draw(t, "taken")
		var tools []Tool
		for _, tool := range rapid.SliceOf(name).Draw(t, "tools") {
			tools = append(tools, Tool{ServerID: name.Draw(t, "server"), Name: tool})
		}
		giveAliases(tools, taken)
		used := map[string]bool{}
		for _, name := range taken {
			used[name] = true
		}
		for _, tool := range tools {
			if used[tool.Alias] || !fits.MatchString(tool.Alias) {
				t.Fatalf("alias %q in %v", tool.Alias, tools)
			}
			used[tool.Alias] = true
		}
	})
}
