package tools_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit/demoserver"
	"github.com/callflow/callflow/internal/testkit/llmtest"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/llm"
	"github.com/callflow/callflow/nodes"
	"github.com/callflow/callflow/tools"
)

// converse steps a session with real adapters, and returns its tool results and
// the agent's lines. It fails the test if a secret gets out.
func converse(t *testing.T, text string, variables map[string]string, options tools.Options, replies []llmtest.Reply, turns ...string) (lines []string, model *llmtest.Server) {
	t.Helper()
	f, err := flow.Parse("flow.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	session, err := interpreter.NewSession(f, interpreter.Options{Variables: variables, CallID: "call_1"})
	if err != nil {
		t.Fatal(err)
	}
	model = llmtest.Script(t, replies...)
	client, err := llm.New(llm.Options{BaseURL: model.URL, Model: "main", Fallback: "spare"})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	options.AllowHosts = []string{"localhost"}
	conversation := open(t, options)

	var step func(interpreter.Input)
	step = func(input interpreter.Input) {
		output, err := session.Step(input)
		if err != nil {
			t.Fatal(err)
		}
		if events, _ := json.Marshal(output.Events); strings.Contains(string(events), "s3cret") {
			t.Errorf("a secret is in %s", events)
		}
		for _, event := range output.Events {
			switch event.Kind {
			case interpreter.EventAgent:
				lines = append(lines, "agent: "+event.Text)
			case interpreter.EventToolResult, interpreter.EventToolError:
				lines = append(lines, event.Name+": "+event.Text)
			}
		}
		for _, effect := range output.Effects {
			switch effect.Kind {
			case interpreter.EffectCallTool:
				step(interpreter.Input{Kind: interpreter.InputTool, ID: effect.ID, Result: conversation.Call(t.Context(), effect.Call)})
			case interpreter.EffectAskModel:
				reply, err := client.Complete(t.Context(), effect.Request, nil)
				if err != nil {
					t.Fatal(err)
				}
				step(interpreter.Input{Kind: interpreter.InputModel, ID: effect.ID, Reply: reply})
			}
		}
	}
	step(interpreter.Input{Kind: interpreter.InputStart})
	for _, turn := range turns {
		step(interpreter.Input{Kind: interpreter.InputUser, Text: turn})
	}
	for _, request := range model.Requests() {
		if strings.Contains(string(request.Body), "s3cret") {
			t.Errorf("a secret is in the prompt %s", request.Body)
		}
	}
	return lines, model
}

func TestEveryKindOfToolInOneCall(t *testing.T) {
	const text = `
mcps: [{id: shop, url: "{{shop}}", headers: {Authorization: "Bearer {{mcp_token}}"}}]
tools:
  - type: custom
    tool_id: quote
    name: quote
    url: "{{site}}/quote"
    headers: {X-Api-Key: "{{mcp_token}}"}
    parameters: {type: object, properties: {zip: {type: string, const: "{{zip}}"}}}
    response_variables: {fee: fee, quote_id: id}
start_node_id: ask
nodes:
  - {id: ask, say: "Which order?", always: lookup}
  - {id: lookup, type: mcp, mcp_id: shop, mcp_tool_name: get_order, response_variables: {zip: $.zip, total: $.total}, next: quote}
  - {id: quote, type: function, tool_id: quote, next: add}
  - {id: add, name: add, type: code, code: "return {sum: Number(dv.total) + Number(dv.fee)}", response_variables: {sum: sum}, next: help}
  - id: help
    type: subagent
    prompt: Say that quote {{quote_id}} comes to {{sum}}.
    tools:
      - {type: host, name: note, description: Keep a note., parameters: {type: object, properties: {text: {type: string}}}}
      - {type: mcp, name: times, description: Free times., mcp_id: shop, mcp_tool_name: find_slots,
         parameters: {type: object, properties: {date: {type: string, description: The author's words}}, required: [date]}}
`
	shop := httptest.NewServer(demoserver.Handler("s3cret-token"))
	defer shop.Close()
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, `{"fee":4.50,"id":9223372036854775807,"got":%s,"key":%q,"signed":%t}`,
			gjson.GetBytes(body, "[name,args.zip,call.call_id]").Raw, r.Header.Get("X-Api-Key"), r.Header.Get("X-Retell-Signature") != "")
	})
	options := tools.Options{SigningKey: "key", Funcs: map[string]tools.Func{
		"note": func(_ context.Context, call *nodes.ToolCall) (string, error) {
			return "kept " + string(call.Arguments), nil
		},
	}}
	got, model := converse(t, text, map[string]string{"shop": shop.URL, "site": site.url, "mcp_token": "s3cret-token"}, options, []llmtest.Reply{
		{Status: http.StatusNotFound, Text: "no such model"},
		llmtest.Call("get_order", `{"order_id":"D4567"}`),
		llmtest.Say("That is 34.50."),
		llmtest.Call("note", `{"text":"Saturday"}`),
		llmtest.Call("times", `{"date":"2026-01-10"}`),
		llmtest.Say("We are closed then."),
	}, "D4567", "Can I come on Saturday?")
	want := []string{
		"agent: Which order?",
		`get_order: {"order_id":"D4567","status":"shipped","total":30,"zip":"05467","carrier":"USPS","eta":"2026-01-09"}`,
		`quote: {"fee":4.50,"id":9223372036854775807,"got":["quote","05467","call_1"],"key":"***","signed":true}`,
		`add: {"sum":34.5}`,
		"agent: That is 34.50.",
		`note: kept {"text":"Saturday"}`,
		`times: {"date":"2026-01-10","count":0,"slots":[]}`,
		"agent: We are closed then.",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	for i, want := range map[int][]string{
		1: {`"model":"spare"`, "Order number, such as A1234"}, // the schema that the server lists
		2: {"quote 9223372036854775807 comes to 34.5", "The author's words"},
	} {
		for _, part := range want {
			if body := model.Requests()[i].Body; !strings.Contains(string(body), part) {
				t.Errorf("request %d lacks %s: %s", i, part, body)
			}
		}
	}
}

func TestTheErrorStringsOfMCP(t *testing.T) {
	shop := httptest.NewServer(demoserver.Handler("s3cret-token"))
	defer shop.Close()
	const text = `
mcps:
  - {id: shop, url: "{{shop}}", headers: {Authorization: "Bearer {{mcp_token}}"}}
  - {id: locked, url: "{{shop}}", query_params: {key: "{{mcp_token}}"}}
start_node_id: a
nodes:
  - {id: a, type: mcp, mcp_id: shop, mcp_tool_name: get_order, arguments: {order_id: "{{mcp_token}}"}, next: b}
  - {id: b, type: mcp, mcp_id: locked, mcp_tool_name: get_order, arguments: {}, next: c}
  - {id: c, type: mcp, mcp_id: gone, mcp_tool_name: get_order, next: d}
  - {id: d, type: mcp, mcp_id: shop, mcp_tool_name: get_order, arguments: {order_id: "{{long}}"}, next: bye}
  - {id: bye, type: end}
`
	got, _ := converse(t, text, map[string]string{"shop": shop.URL, "mcp_token": "s3cret-token", "long": strings.Repeat("é", 20_000)}, tools.Options{}, nil)
	want := []string{
		"get_order: Error: order *** not found",
		"get_order: Error: MCP call failed: HTTP 401 Unauthorized: missing or wrong bearer token",
		"get_order: Error: MCP server gone is not configured",
		"get_order: Error: order " + strings.Repeat("é", 15_000-len("order ")),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
