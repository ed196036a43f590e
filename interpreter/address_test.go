package interpreter_test

import (
	"strings"
	"testing"

	"github.com/callflow/callflow/interpreter"
)

func TestAModelCannotAddToAConfiguredQueryParameter(t *testing.T) {
	call := startRig(t, `
tools:
  - type: custom
    name: find
    method: GET
    url: https://api.example.com/find?v=2
    query_params: {account: "{{account}}"}
    parameters: {properties: {q: {type: string}}}
nodes: [{id: a, type: function, tool_id: find}]`, "account", "a&b").
		model("", "find", `{"q":"red shoes","account":"other"}`).toolCall()
	if want := "https://api.example.com/find?v=2&account=a%26b&q=red+shoes"; call.Endpoint.URL != want || call.Endpoint.Body != nil {
		t.Errorf("got %+v, want %s and no body", call.Endpoint, want)
	}
}

func TestConstantsAreFilledInsideLists(t *testing.T) {
	startRig(t, `
tools:
  - type: host
    name: order
    parameters: {properties: {lines: {type: array, items: {properties: {sku: {}, currency: {const: EUR}}}}}}
nodes: [{id: a, type: function, tool_id: order}]`).skip().
		model("", "order", `{"lines":[{"sku":1},{"sku":2,"currency":"USD"}]}`).
		want(`tool_call order {"lines":[{"sku":1,"currency":"EUR"},{"sku":2,"currency":"EUR"}]}`)
}

func TestAnUnsetVariableInAServersURLFailsTheCall(t *testing.T) {
	r := startRig(t, `
mcps: [{id: m, url: "https://{{tenant}}.example.com/mcp"}]
nodes: [{id: a, type: mcp, mcp_id: m, mcp_tool_name: get, arguments: {}}]`)
	problem, _ := r.session.Variable("tool_error")
	if !strings.HasPrefix(problem, "Error: MCP call failed: ") || !strings.Contains(problem, "tenant") || len(r.effects)+len(r.session.Servers()) > 0 {
		t.Errorf("got %q", r.unread)
	}
}

func TestWhatIsDialledOrPressed(t *testing.T) {
	for typed, want := range map[string]string{"+1 (415) 555-0123": "+14155550123", "sip:desk@example.com": "sip:desk@example.com"} {
		call := startRig(t, `nodes: [{id: a, type: transfer_call, transfer_destination: "{{desk}}"}]`, "desk", typed).toolCall()
		if got := string(call.Arguments); got != `{"number":"`+want+`"}` {
			t.Errorf("%s: got %s", typed, got)
		}
	}
	startRig(t, `nodes: [{id: a, type: press_digit, prompt: Get through.}]`).user("Press one").skip().
		model("", "press_digit", `{"digits":"one"}`).
		want(`tool_call press_digit {"digits":"one"}`, `tool_error press_digit Error: "one" is not on a keypad, which has 0 to 9, * and #`, "? choose press_digit none")
}

func TestCodeGetsVariablesAndMetadataAsData(t *testing.T) {
	f := parseFlow(t, `nodes: [{id: a, type: code, code: "return '{{name}}'"}]`)
	options := interpreter.Options{CallID: "c1", Metadata: []byte(`[1]`), Variables: map[string]string{"name": "Ada"}}
	script := startRigWith(t, f, options).toolCall().Script
	if script.Code != "return '{{name}}'" || script.Variables["name"] != "Ada" || script.Variables["call_id"] != "c1" || string(script.Metadata) != "[1]" {
		t.Errorf("got %+v", script)
	}
	if _, err := interpreter.NewSession(f, interpreter.Options{Metadata: []byte(`{`)}); err == nil {
		t.Error("metadata that is not JSON was accepted")
	}
}
