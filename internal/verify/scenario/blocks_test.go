package scenario_test

import (
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/scenario"
)

func TestMocksOfEveryShapeOfMCPResult(t *testing.T) {
	for _, c := range []struct{ mock, path, want string }{
		{`blocks: [Found it., {status: shipped}]`, "status", "shipped"},
		{`blocks: [Found it., {status: shipped}]`, "$", "Found it.\n" + `{"status":"shipped"}`},
		{`text: Found it., blocks: [Found it., '{"status": "shipped"}']`, "$[1].status", "shipped"},
		{`blocks: ["{\n\"id\": 1}", '{"id": 2}']`, "$[*].id", "[1,2]"},
		{`result: {id: 1}`, "$[0].id", "1"},
		{`result: []`, "$[0]", "(unset)"},
		{`result: {result: []}`, "$[0]", "(unset)"},
		{`result: {result: [{id: 1}]}`, "0.id", "1"},
		{`result: {result: [{id: 1}]}`, "result.0.id", "1"},
		{`result: {result: '{"id": 1}'}`, "id", "1"},
		{`result: {result: '{"id": 1}'}`, "result.id", "1"},
		{`result: {result: shipped}, text: shipped`, "$", `{"result":"shipped"}`},
		{`result: {result: {id: 1}, more: true}`, "id", "(unset)"},
		{`result: {type: resource, resource: {text: '{"id": 1}'}}`, "id", "1"},
		{`result: {status: shipped}, text: '{"id": 1}'`, "id", "(unset)"},
	} {
		f, err := flow.Parse("flow.yaml", []byte(strings.ReplaceAll(`
mcps: [{id: m, url: "https://mcp.example.com/mcp"}]
nodes:
  - {id: a, type: mcp, mcp_id: m, mcp_tool_name: get, arguments: {}, response_variables: {v: "PATH"}, next: b}
  - {id: b, type: end}`, "PATH", c.path)))
		testkit.Must(t, err)
		s, err := scenario.Parse("a.scenario.yaml", []byte("flow: flow.yaml\ntools: {get: [{"+c.mock+"}]}"))
		testkit.Must(t, err)
		got, set := scenario.Play(t.Context(), f, s, scenario.Options{}).Session.Variables()["v"]
		if !set {
			got = "(unset)"
		}
		if got != c.want {
			t.Errorf("%s in %s is %q, want %q", c.path, c.mock, got, c.want)
		}
	}
}
