package interpreter_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const orderServer = `mcps: [{id: orders, url: "https://mcp.example.com/mcp", headers: {Authorization: "Bearer {{access}}"}}]`

// lookupFlow calls its tool at the start and after every turn.
const lookupFlow = orderServer + `
default_dynamic_variables: {status: unknown}
nodes:
  - {id: lookup, type: mcp, mcp_id: orders, mcp_tool_name: get, arguments: {}, response_variables: {status: $.status}, next: tell}
  - {id: tell, say: "{{status}}; {{tool_error}}", always: lookup}
`

func TestAToolNodeWithNoWayOnCallsItsToolOnce(t *testing.T) {
	startRig(t, orderServer+`
nodes:
  - {id: pay, type: mcp, mcp_id: orders, mcp_tool_name: pay, arguments: {}, edges: [{when: last_user_message == "go", to: bye}]}
  - {id: bye, say: Bye.}`).want("-> pay (start)", "tool_call pay {}").
		result("paid").want("tool_result pay paid").
		user("hello?").want("user hello?").
		user("go").want("user go", "-> bye (when)", "agent Bye.")
}

func TestErrorStrings(t *testing.T) {
	for want, result := range map[string]nodes.ToolResult{
		"Error: no such order":                       {Text: "no such order", IsError: true},
		"Error: MCP call failed: connection refused": {Failure: "connection refused"},
	} {
		startRig(t, lookupFlow).skip().tool(result).want("tool_error get "+want, "-> tell (next)", "agent unknown; "+want)
	}
	startRig(t, `nodes: [{id: a, type: mcp, mcp_id: nowhere, mcp_tool_name: get}]`).
		want("-> a (start)", "tool_call get {}", "tool_error get Error: MCP server nowhere is not configured")
}

func TestACallThatCannotBeMadeGetsOneResult(t *testing.T) {
	for node, want := range map[string]string{
		`type: function, tool_id: gone`:                                                                                    "gone Error: tool gone is not configured",
		`type: mcp, mcp_id: orders, mcp_tool_name: get, arguments: {id: "{{order}}"}`:                                      `get Error: variable "order" in the arguments is not set`,
		`type: mcp, mcp_id: orders, mcp_tool_name: get, arguments: {n: x}, parameters: {properties: {n: {type: integer}}}`: "get Error: invalid arguments: n: got string, want integer",
		`type: transfer_call, transfer_destination: front desk`:                                                            `transfer_call Error: "front desk" is not a phone number in E.164 form, such as +14155550123`,
		`type: component, component_id: gone`:                                                                              "gone Error: component gone is not in this flow",
	} {
		r := startRig(t, orderServer+"\nnodes: [{id: a, "+node+", on_error: b}, {id: b, say: Sorry.}]")
		r.unread = r.unread[2:]
		r.want("tool_error "+want, "-> b (on_error)", "agent Sorry.")
		if len(r.effects) != 1 {
			t.Errorf("%s: got effects %v, want only the apology", node, r.effects)
		}
	}
}

func TestASecondResultIsRefused(t *testing.T) {
	r := startRig(t, lookupFlow)
	id := r.pending(interpreter.EffectCallTool).ID
	r.tool(nodes.ToolResult{Failure: "timed out"})
	if _, err := r.session.Step(interpreter.Input{Kind: interpreter.InputTool, ID: id}); !errors.Is(err, interpreter.ErrNotPending) {
		t.Errorf("got %v", err)
	}
}

func TestAResultIsCutAfterItsVariablesAreRead(t *testing.T) {
	whole := `{"filler":"` + strings.Repeat("é", 20000) + `","status":"shipped"}`
	startRig(t, lookupFlow).skip().result(whole).
		want("tool_result get "+string([]rune(whole)[:15000]), "set status shipped", "-> tell (next)", "agent shipped; {{tool_error}}")
}

func TestStructuredContentComesBeforeText(t *testing.T) {
	startRig(t, lookupFlow).skip().tool(nodes.ToolResult{Text: `{"status":"text"}`, Structured: json.RawMessage(`{"status":"structured"}`)}).
		want(`tool_result get {"status":"text"}`, "set status structured", "-> tell (next)", "agent structured; {{tool_error}}")
}

func TestAnOldResultNeverRoutesANewCall(t *testing.T) {
	const source = orderServer + `
default_dynamic_variables: {status: default}
nodes:
  - {id: wait, say: Go., edges: [{when: last_user_message == "a", to: a}, {when: last_user_message == "b", to: b}], else: note}
  - {id: a, type: mcp, mcp_id: orders, mcp_tool_name: get, arguments: {}, response_variables: {status: status}, next: wait}
  - {id: b, type: mcp, mcp_id: orders, mcp_tool_name: get, arguments: {}, response_variables: {status: status}, next: wait}
  - {id: note, type: extract_dynamic_variables, variables: [{name: status}], next: wait}`
	failure := nodes.ToolResult{Failure: "down"}
	fromA := func(variables ...string) *rig {
		return startRig(t, source, variables...).user("a").result(`{"status":"old"}`)
	}
	for name, c := range map[string]struct {
		call *rig
		want string
	}{
		"its own failure":          {fromA().user("a").tool(failure), "default"},
		"another node's failure":   {fromA().user("b").tool(failure), "default"},
		"the host's value is back": {fromA("status", "host").user("a").tool(failure), "host"},
		"its own empty path":       {fromA().user("a").result(`{}`), "default"},
		"its own null":             {fromA().user("a").result(`{"status":null}`), "default"},
		"another's empty path":     {fromA().user("b").result(`not JSON`), "old"},
		"an extracted value stays": {fromA().user("c").model("", "extract_dynamic_variable", `{"status":"said"}`).user("a").tool(failure), "said"},
	} {
		if got, _ := c.call.session.Variable("status"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestToolErrorIsUnsetAfterASuccess(t *testing.T) {
	startRig(t, lookupFlow).tool(nodes.ToolResult{Failure: "down"}).user("again").skip().
		result("fine").want("tool_result get fine", "-> tell (next)", "agent unknown; {{tool_error}}")
}

func TestScalarsKeepTheirSpelling(t *testing.T) {
	r := startRig(t, orderServer+`
default_dynamic_variables: {zip: 05467}
nodes:
  - {id: a, type: mcp, mcp_id: orders, mcp_tool_name: get, arguments: {zip: "{{zip}}", raw: 05467, id: 9223372036854775807}, response_variables: {id: id, price: price}, next: b}
  - {id: b, type: extract_dynamic_variables, variables: [{name: big, type: number}], next: c}
  - id: c
    type: mcp
    mcp_id: orders
    mcp_tool_name: put
    arguments: {id: "{{id}}", price: "{{price}}", big: "{{big}}"}
    parameters: {properties: {id: {type: integer}, big: {type: integer}}}`)
	r.want("-> a (start)", `tool_call get {"zip":"05467","raw":"05467","id":9223372036854775807}`).
		result(`{"id":9223372036854775807,"price":1.10}`).model("", "extract_dynamic_variable", `{"big":12345678901234567891}`).
		user("restored again")
	if got, want := string(r.toolCall().Arguments), `{"id":9223372036854775807,"price":"1.10","big":12345678901234567891}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnMCPNodeWithoutArgumentsFillsTheListedSchema(t *testing.T) {
	const source = orderServer + `
nodes: [{id: a, type: mcp, mcp_id: orders, mcp_tool_name: get, next: b}, {id: b, say: "Again?", always: a}]`
	startRig(t, source).want("-> a (start)", "! describe get").
		result(`{"type":"object","properties":{"id":{"type":"string"}},"required":["id"]}`).want("? arguments get").
		model("", "get", `{}`).want("? arguments get").
		model("", "get", `{"id":"A1"}`).want(`tool_call get {"id":"A1"}`).
		result("ok").skip().
		user("yes").want("user yes", "-> a (always)", "? arguments get")
	startRig(t, source).skip().result(`{"type":"object"}`).want("tool_call get {}")
	startRig(t, source).skip().tool(nodes.ToolResult{Failure: "down"}).
		want("tool_call get {}", "tool_error get Error: MCP call failed: down", "-> b (next)", "agent Again?").
		user("yes").want("user yes", "-> a (always)", "! describe get")
}

func TestConstantsAreHiddenFromTheModelAndBeatIt(t *testing.T) {
	r := startRig(t, `
tools:
  - type: custom
    name: book
    url: https://api.example.com/book
    args_at_root: true
    parameters:
      properties: {day: {type: string}, account: {type: integer, const: "{{account}}"}, meta: {properties: {via: {const: phone}}}}
      required: [day, account, meta]
nodes: [{id: a, type: function, tool_id: book}]`, "account", "42")
	if got := string(r.request().Functions[0].Parameters); strings.Contains(got, "account") || strings.Contains(got, "meta") {
		t.Errorf("the model is shown %s", got)
	}
	r.model("", "book", `{"day":"Monday","account":1,"meta":{"via":"web"}}`)
	if got, want := string(r.toolCall().Endpoint.Body), `{"day":"Monday","account":42,"meta":{"via":"phone"}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestACustomFunctionGetsTheCallSoFar(t *testing.T) {
	f := parseFlow(t, `
tools: [{type: custom, name: log, url: "https://api.example.com/log"}]
nodes: [{id: a, say: Hi., always: b}, {id: b, type: function, tool_id: log}]`)
	options := interpreter.Options{CallID: "c1", Metadata: json.RawMessage(`{"crm":7}`), Variables: map[string]string{"user_number": "+1555", "agent_number": "+1666"}}
	body := string(startRigWith(t, f, options).user("Hello").toolCall().Endpoint.Body)
	for _, want := range []string{
		`"name":"log"`, `"args":{}`, `"call_id":"c1"`, `"metadata":{"crm":7}`, `"call_type":"phone_call"`,
		`"from_number":"+1555"`, `"to_number":"+1666"`, `"transcript":"Agent: Hi.\nUser: Hello\n"`,
	} {
		if !strings.Contains(body, want) {
			t.Errorf("%s lacks %s", body, want)
		}
	}
}

func TestACallersWordsStayText(t *testing.T) {
	const source = `
tools:
  - {type: custom, name: get, method: GET, url: "https://api.example.com/a/{{last_user_message}}", headers: {X-Said: "{{last_user_message}}"}}
nodes: [{id: a, say: Hi., always: b}, {id: b, type: function, tool_id: get, arguments: {q: "{{last_user_message}}"}}]`
	call := startRig(t, source, "pin", "1234").user(`../{{pin}}&a="b"`).toolCall()
	if want := "https://api.example.com/a/..%2F%7B%7Bpin%7D%7D&a=%22b%22?q=..%2F%7B%7Bpin%7D%7D%26a%3D%22b%22"; call.Endpoint.URL != want {
		t.Errorf("got %s, want %s", call.Endpoint.URL, want)
	}
	r := startRig(t, source).user("a\r\nX-Admin: yes")
	if problem, _ := r.session.Variable("tool_error"); len(r.session.Pending()) > 0 || !strings.Contains(problem, "line break") {
		t.Errorf("a line break in a header gave %q", r.unread)
	}
}

func TestSpeechGoesOutWithItsTool(t *testing.T) {
	const source = orderServer + "\nnodes: [{id: a, %s, next: b}, {id: b, say: Done.}]"
	start := func(node string) *rig { return startRig(t, fmt.Sprintf(source, node)) }
	const mcp = "type: mcp, mcp_id: orders, mcp_tool_name: get, "

	start(mcp+"say: Moment., parameters: {properties: {id: {}}}").want("-> a (start)", "agent Moment.", "? arguments get").
		model("", "get", `{"id":1}`).want(`tool_call get {"id":1}`)
	start(mcp+"prompt: Ask for patience., arguments: {}").want("-> a (start)", "tool_call get {}", "? announce").
		result("ok").want("tool_result get ok").
		model("Bear with me.").want("agent Bear with me.", "-> b (next)", "agent Done.")
	start(mcp+"instruction: {type: static_text, text: Unsaid.}, arguments: {}").want("-> a (start)", "tool_call get {}")
	start("type: extract_dynamic_variables, variables: [{name: x}], say: Noted.").
		want("-> a (start)", "agent Noted.", "? extract extract_dynamic_variable").
		model("no call").want("? extract extract_dynamic_variable")
	start("type: transfer_call, transfer_destination: +1 (415) 555-0123, prompt: Say so.").want("-> a (start)", "? announce").
		model("Connecting.").want("agent Connecting.", `tool_call transfer_call {"number":"+1 (415) 555-0123"}`).
		result("").want("tool_result transfer_call ok", "ended call_transfer")
}

const backgroundFlow = orderServer + `
nodes:
  - id: start
    type: mcp
    mcp_id: orders
    mcp_tool_name: get
    arguments: {}
    wait_for_result: false
    response_variables: {status: status, token: token}
    edges: [{when: exists(status), to: bye}]
    else: chat
  - {id: chat, say: "It is {{status}}.", edges: [{when: last_user_message == "again", to: start}], else: chat}
  - {id: bye, type: end}
`

func TestABackgroundResultSetsVariablesAndNothingElse(t *testing.T) {
	startRig(t, backgroundFlow).want("-> start (start)", "tool_call get {}", "-> chat (else)", "agent It is {{status}}.").
		result(`{"status":"late"}`).want(`tool_result get {"status":"late"}`, "set status late").
		user("well?").want("user well?", "-> chat (else)", "agent It is late.").
		user("again").want("user again", "-> start (when)", "tool_call get {}", "unset status", "-> chat (else)", "agent It is {{status}}.").
		step(interpreter.Input{Kind: interpreter.InputHangUp}).want("ended user_hangup").
		result("after all").want("tool_result get after all")
}

func TestTheLastCallSetsTheVariablesWhateverTheOrderOfResults(t *testing.T) {
	r := startRig(t, backgroundFlow).user("again")
	second := r.session.Pending()[1].ID
	r.step(interpreter.Input{Kind: interpreter.InputTool, ID: second, Result: nodes.ToolResult{Text: `{"status":"new"}`}}).skip().
		result(`{"status":"old","token":"abcdef"}`).want(`tool_result get {"status":"old","token":"***"}`).
		user("well?").want("user well?", "-> chat (else)", "agent It is new.")
}

func TestAnOfferedToolKeepsItsKindAndText(t *testing.T) {
	offered := []interpreter.OfferedTool{{
		Kind: nodes.ToolClient, Name: "open page", Description: "Opens {{name}}", Parameters: json.RawMessage(`{"type":"object","required":["page"]}`),
	}}
	r := startRig(t, `nodes: [{id: a, say: Hi.}]`, "name", "Ada").step(interpreter.Input{Kind: interpreter.InputOffer, Tools: offered}).user("open it")
	if got := r.request().Functions[0].Description; got != "Opens {{name}}" {
		t.Errorf("got description %q", got)
	}
	r.skip().model("", "open_page", `{"page":1}`).want(`tool_call open page {"page":1}`)
	if got := r.toolCall().Kind; got != nodes.ToolClient {
		t.Errorf("got kind %q", got)
	}
	r.result("opened").want("tool_result open page opened", "? reply open_page")
}

func TestSecretsStayOutOfAllButTheCall(t *testing.T) {
	f := parseFlow(t, orderServer+`
global_prompt: "{{access}} {{pin}}"
nodes:
  - {id: a, type: mcp, mcp_id: orders, mcp_tool_name: get, arguments: {pin: "{{pin}}"}, response_variables: {session_token: t}, next: b}
  - {id: b, type: branch, edges: [{when: pin == "90817", to: c}]}
  - {id: c, say: "{{session_token}} {{access}}"}`)
	r := startRigWith(t, f, interpreter.Options{Variables: map[string]string{"access": "grant/1", "pin": "90817"}, Secrets: []string{"pin"}})
	if call := r.toolCall(); call.Endpoint.Header["Authorization"] != "Bearer grant/1" || string(call.Arguments) != `{"pin":"90817"}` {
		t.Errorf("the call lacks the real values: %+v", call)
	}
	r.result(`{"t":"fr\u00e9sh-one","echo":"grant\/1 grant%2F1"}`).user("hi").model("", "90817", "")
	shown, _ := json.Marshal([]any{r.events, r.request(), r.session.Variables()})
	for _, secret := range []string{"grant", "90817", "sh-one"} {
		if strings.Contains(string(shown), secret) {
			t.Errorf("%s shows in %s", secret, shown)
		}
	}
}
