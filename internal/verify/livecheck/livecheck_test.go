package livecheck

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit/demoserver"
)

// The schemas are in the style that Python's servers give, with $ref and anyOf.
const (
	bookInput = `{"type":"object","required":["name","seats"],"properties":{
		"name":{"type":"string"},"seats":{"type":"integer","minimum":1},"price":{"type":"number"},
		"area":{"$ref":"#/$defs/Area"},"note":{"anyOf":[{"type":"string"},{"type":"null"}]},
		"contact":{"anyOf":[{"$ref":"#/$defs/Contact"},{"type":"null"}]},
		"tags":{"type":"array","items":{"type":"string"}},"extra":{"type":"object"},"loop":{"$ref":"#/$defs/Loop"}},
		"$defs":{"Area":{"type":"string","enum":["inside","terrace"]},"Loop":{"$ref":"#/$defs/Loop"},
		"Contact":{"type":"object","required":["phone"],"properties":{"phone":{"type":"string"},"email":{"type":"string"}}}}}`
	bookOutput = `{"type":"object","properties":{"id":{"type":"string"},"a.b":{"type":"string"},
		"tables":{"type":"array","items":{"$ref":"#/$defs/Table"}},"labels":{"type":"object","additionalProperties":{"type":"string"}}},
		"$defs":{"Table":{"type":"object","properties":{"number":{"type":"integer"}}}}}`
)

func check(t *testing.T, text string, variables map[string]string) (lines []string) {
	t.Helper()
	f, err := flow.Parse("flow.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range Check(t.Context(), f, variables, []string{"localhost"}) {
		lines = append(lines, fmt.Sprintf("%d:%d %s %s %s: %s", p.Line, p.Column, p.Node, p.Severity, p.Code, p.Message))
	}
	return lines
}

func TestSchemas(t *testing.T) {
	tools := server.NewMCPServer("tables", "1")
	book := mcp.NewToolWithRawSchema("book", "", json.RawMessage(bookInput))
	book.RawOutputSchema = json.RawMessage(bookOutput)
	tools.AddTool(book, nil) // a call would panic
	tools.AddTool(mcp.NewToolWithRawSchema("loose", "", json.RawMessage(`{"type":"object"}`)), nil)
	for name, value := range map[string]string{"text": `{"type":"string"}`, "list": `{"type":"array","items":{"type":"object","properties":{"id":{}}}}`} {
		wrapped := mcp.NewTool(name)
		wrapped.RawOutputSchema = json.RawMessage(`{"type":"object","properties":{"result":` + value + `}}`)
		tools.AddTool(wrapped, nil)
	}
	live := httptest.NewServer(server.NewStreamableHTTPServer(tools))
	defer live.Close()

	const needed = "name: {type: string}, seats: {type: integer}"
	parameters := func(properties, required string) string {
		return fmt.Sprintf("parameters: {type: object, properties: {%s}, required: [%s]}", properties, required)
	}
	for _, test := range []struct{ fields, want string }{
		{`arguments: {name: "{{n}}", seats: 2, price: 3, area: inside, note: null, contact: {phone: "{{p}}"}, tags: [a, "{{b}}"], extra: {any: 1}, loop: 1}`, ""},
		{`arguments: {name: 1001, seats: "{{n}}"}, ` + parameters(needed, ""), ""},
		{`arguments: {name: A}, ` + parameters("name: {type: string}, seats: {const: 2}", ""), ""},
		{`arguments: {name: A}`, `error live-arguments: book requires "seats", which the arguments lack`},
		{`arguments: {name: A, seats: 1, notes: x}`, `error live-arguments: book takes no "notes"; did you mean "note"?`},
		{`arguments: {name: 1001, seats: 1}`, `error live-arguments: book refuses this value of "name": got number, want string; put it in quotes`},
		{`arguments: {name: A, seats: 0}`, `error live-arguments: book refuses this value of "seats": minimum: got 0, want 1`},
		{`arguments: {name: A, seats: "{{n}}"}`, `error live-arguments: book takes "seats" as an integer, but a template gives a string; give its type under parameters`},
		{`arguments: {name: A, seats: 1, area: roof}`, `error live-arguments: book refuses this value of "area": value must be one of 'inside', 'terrace'`},
		{`arguments: {name: A, seats: 1, contact: {email: a}}`, `error live-arguments: book requires "contact.phone", which the arguments lack`},
		{`arguments: {name: A, seats: 1, tags: [a, 2]}`, `error live-arguments: book refuses this value of "tags[1]": got number, want string; put it in quotes`},

		{parameters(needed+`, price: {type: integer}, note: {type: string}, area: {type: string, enum: [inside]}, contact: {type: object}`, "name, seats"), ""},
		{parameters(`name: {type: string, const: "{{n}}"}, seats: {type: integer}`, "seats"), ""},
		{parameters("name: {type: string}", "name"), `error live-parameters: book requires "seats", which the parameters lack`},
		{parameters(needed, "name"), `warning live-parameters: book requires "seats", but the parameters let the model leave it out; add it to required`},
		{parameters("name: {type: string}, seats: {type: string}", "name, seats"), `error live-parameters: book takes "seats" as an integer, but the parameters say string`},
		{parameters("name: {type: string}, seats: {type: number}", "name, seats"), `warning live-parameters: book takes "seats" as an integer, but the parameters say number`},
		{parameters(needed+", prize: {type: number}", "name, seats"), `error live-parameters: book takes no "prize"; did you mean "price"?`},
		{parameters(needed+", area: {type: string, enum: [inside, roof]}", "name, seats"), `error live-parameters: book refuses this value of "area": value must be one of 'inside', 'terrace'`},
		{parameters(needed+", tags: {type: array, items: {type: number}}", "name, seats"), `error live-parameters: book takes "tags[]" as a string, but the parameters say number`},

		{`response_variables: {a: $.id, b: tables.0.number, c: "tables[-1].number", d: labels.any, e: $, f: "$.tables[*].number", g: a.b}`, ""},
		{`response_variables: {n: "$.tables[0].numbr"}`, `error live-response-path: n reads $.tables[0].numbr, but the output schema of book has no "numbr" there; did you mean "number"?`},
		{`response_variables: {n: tables.number}`, `error live-response-path: n reads tables.number, but the output schema of book has no "number" there, since what comes before it is an array`},
		{`response_variables: {a: "tables[]", b: "id[]", c: "tables[*].number[]"}, arguments: {name: "{{slots[0].name | spell}}", seats: 1}`, ""},
		{`response_variables: {n: "tabls[]"}`, `error live-response-path: n reads tabls[], but the output schema of book has no "tabls" there; did you mean "tables"?`},
		{`response_variables: {n: confirmation}`, `error live-response-path: n reads confirmation, but the output schema of book has no "confirmation" there; it has "id", "a.b", "tables", "labels"`},

		{`mcp_tool_name: loose, arguments: {any: 1}, response_variables: {a: b.c}`, ""},
		{`mcp_tool_name: text, response_variables: {a: status, b: result.status}`, ""},
		{`mcp_tool_name: list, response_variables: {a: 0.id, b: result.0.id}`, ""},
		{`mcp_tool_name: list, response_variables: {a: 0.ids}`, `error live-response-path: a reads 0.ids, but the output schema of list has no "ids" there; did you mean "id"?`},
		{`mcp_tool_name: books`, `error live-tool: MCP server "s" has no tool "books"; did you mean "book"?`},
	} {
		if !strings.Contains(test.fields, "mcp_tool_name") {
			test.fields += ", mcp_tool_name: book"
		}
		lines := check(t, fmt.Sprintf("mcps: [{id: s, url: %q}]\nnodes: [{id: n, type: mcp, mcp_id: s, %s}]", live.URL, test.fields), nil)
		if _, got, _ := strings.Cut(strings.Join(lines, "\n"), " n "); got != test.want {
			t.Errorf("%s\n got %s\nwant %s", test.fields, got, test.want)
		}
	}
}

func TestPlacesAndServers(t *testing.T) {
	live := httptest.NewServer(demoserver.Handler("right-token"))
	defer live.Close()
	const text = `mcps:
  - {id: orders, url: "{{url}}", headers: {Authorization: "Bearer {{mcp_token}}"}}
  - {id: unused, url: TODO}
nodes:
  - id: lookup
    type: mcp
    mcp_id: orders
    mcp_tool_name: get_order
    arguments: {order_id: "{{id}}"}
    response_variables: {state: $.stats, total: $.total}
  - id: help
    type: subagent
    prompt: Help.
    tools:
      - {type: mcp, name: cancel_everything, mcp_id: orders}
      - {type: mcp, name: find_slots, mcp_id: orders}
`
	for token, want := range map[string][]string{
		"right-token": {
			`10:33 lookup error live-response-path: state reads $.stats, but the output schema of get_order has no "stats" there; did you mean "status"?`,
			`15:27 help error live-tool: MCP server "orders" has no tool "cancel_everything"; it has "book_appointment", "charge_payment", "find_slots", "get_order", "verify_identity"`,
		},
		"wrong-token": {`7:13 lookup error live-server: cannot list the tools of MCP server "orders": HTTP 401 Unauthorized: missing or wrong bearer token`},
		"":            {`7:13 lookup error live-server: cannot list the tools of MCP server "orders": variable "mcp_token" is not set; give it with --var mcp_token=VALUE`},
	} {
		variables := map[string]string{"url": live.URL}
		if token != "" {
			variables["mcp_token"] = token
		}
		if diff := cmp.Diff(want, check(t, text, variables)); diff != "" {
			t.Errorf("token %q (-want +got):\n%s", token, diff)
		}
	}
}
