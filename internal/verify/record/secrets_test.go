package record_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

func TestCredentialsInTheFlowStayOut(t *testing.T) {
	c := dial(t, `
# the key was comment-key
default_dynamic_variables: {api_key: default-key, pin_secret: 90210}
mcps:
  - id: crm
    url: https://me:url%2Fpassword@crm.example.com/mcp?region=eu&access_token=query-token
    headers: {Authorization: Bearer header-token, X-Api-Key: "{{api_key}}"}
    query_params: {sig: pair-signature}
components:
  - name: unused
    tools:
      - {type: custom, name: idle, url: "https://example.com/?key=idle-query", headers: {Authorization: idle-header}}
      - {type: book_appointment_cal, name: book, cal_api_key: idle-calendar}
    nodes: [{id: a, type: end}]
nodes:
  - {id: ask, type: mcp, mcp_id: crm, mcp_tool_name: who, arguments: {pin: "{{pin_secret}}"}, next: bye}
  - {id: bye, type: end, say: "The key is host-key, or {{api_key}}."}
`, "api_key", "host-key").result(`{"saw": ["header-token", "query-token", "default-key", 90210]}`)
	c.wantAbsent(t, "comment-key", "default-key", "90210", "password", "query-token", "header-token", "pair-signature", "host-key", "idle-")
	c.wantSameReplay()
}

const login = `
mcps: [{id: crm, url: "https://crm.example.com/mcp"}]
nodes:
  - {id: login, type: mcp, mcp_id: crm, mcp_tool_name: login, arguments: {}, response_variables: {token: $.auth, plan: $.plan}, next: use}
  - id: use
    type: mcp
    mcp_id: crm
    mcp_tool_name: use
    arguments: {token: "{{token}}"}
    edges: [{when: plan == "gold", to: gold}]
  - {id: gold, prompt: Greet.}
`

func TestSecretsFromToolsStayOut(t *testing.T) {
	for name, test := range map[string]struct{ value, echo, absent string }{
		"plain":      {`"tok-abcdef"`, "bad tok-abcdef", "abcdef"},
		"number":     {`8675309`, `{"saw": 8675309, "inside": 186753091}`, "8675309"},
		"in a URL":   {`"a b/c+d=é"`, "GET /x?t=a+b%2Fc%2Bd%3D%C3%A9", "%2Fc"},
		"escaped":    {`"q\"uo\/te<abcdef>"`, `{"saw":"q\"uo/te\u003cabcdef\u003e"}`, "abcdef"},
		"an object":  {`{"k":"abcdef"}`, "fine", "abcdef"},
		"very short": {`"q7z"`, `{"saw":"q7z"}`, "q7z"},
	} {
		t.Run(name, func(t *testing.T) {
			result := `{"auth": ` + test.value + `,  "plan": "gold"}`
			for _, first := range []nodes.ToolResult{{Text: result}, {Structured: []byte(result)}, {Text: "done", Structured: []byte(result)}} {
				c := dial(t, login).tool(first).result(test.echo).reply("I saw " + test.value)
				c.wantAbsent(t, test.absent)
				if replay := c.replay(nil); replay.Divergence != nil || replay.Node != "gold" {
					t.Fatalf("the replay is at %s, and parts %+v\n%s", replay.Node, replay.Divergence, &c.file)
				}
				if name != "escaped" {
					c.wantSameReplay()
				}
			}
		})
	}
}

func TestASecretInAnyEscapesStaysOut(t *testing.T) {
	c := dial(t, login).result(`{"auth": "cl\u00e9-abcdef", "plan": "gold"}`).result(`{"body": "{\"t\": \"cl\\u00e9-abcdef\"}"}`)
	c.reply(`No JSON, but cl\u00E9-abcdef`).wantAbsent(t, "abcdef")
	if replay := c.replay(nil); replay.Divergence != nil || replay.Node != "gold" {
		t.Fatalf("the replay is at %s, and parts %+v\n%s", replay.Node, replay.Divergence, &c.file)
	}
}

func TestASecretInAnOvertakenResultStaysOut(t *testing.T) {
	c := dial(t, `
mcps: [{id: crm, url: "https://crm.example.com/mcp"}]
nodes:
  - {id: login, type: mcp, mcp_id: crm, mcp_tool_name: login, arguments: {}, response_variables: {token: $.auth}, wait_for_result: false, next: talk}
  - {id: talk, say: Hello., always: login}
`)
	first := c.pending(interpreter.EffectCallTool)
	c.user("again").result(`{"auth": "newer-token"}`)
	c.step(interpreter.Input{Kind: interpreter.InputTool, ID: first, Result: nodes.ToolResult{Text: `{"auth": "older-token"}`}})
	c.wantAbsent(t, "newer-token", "older-token")
	c.wantSameReplay()
}

func TestSecretsFromTheHostStayOut(t *testing.T) {
	c := dialWith(t, parse(t, `nodes: [{id: a, prompt: "Talk about {{link}}."}]`), interpreter.Options{
		Variables: map[string]string{"ssn": "078-05-1120", "link": "https://example.com/078-05-1120", "token": "first-token"},
		Secrets:   []string{"ssn"}, CallID: "call-first-token", Metadata: []byte(`{"key": "in-metadata"}`),
	})
	c.step(interpreter.Input{Kind: interpreter.InputVariables, Variables: map[string]string{"token": "second-token"}})
	c.step(interpreter.Input{Kind: interpreter.InputOffer, Tools: []interpreter.OfferedTool{
		{Kind: nodes.ToolHost, Name: "pay", Description: "Uses second-token", Parameters: []byte(`{"description": "first-token"}`)},
	}})
	c.calls("pay", `{"with": "second-token"}`).tool(nodes.ToolResult{Failure: "no route for first-token"})
	c.step(interpreter.Input{Kind: interpreter.InputModel, ID: c.pending(interpreter.EffectAskModel), Failure: "second-token refused"})
	c.step(interpreter.Input{Kind: interpreter.InputHangUp, Text: "user_hangup"})
	c.wantAbsent(t, "078-05", "first-token", "second-token", "in-metadata")
	c.wantSameReplay()
}

func TestConditionsOnSecretsRouteAsInTheCall(t *testing.T) {
	for _, condition := range []string{
		`when: pin_secret == "4321"`, `when: pin_secret == 4321`, `when: '"4321" != vars["pin_secret"]'`,
		`when: pin_secret == last_user_message`, `when: last_user_message contains "4321"`,
		`when: len(pin_secret) == 4`, `when: pin_secret < 5000`, `when: pin_secret startsWith "43"`, `when: pin_secret matches "^4"`,
		`transition_condition: {type: equation, equations: [{left: "{{pin_secret}}", operator: ==, right: 4321}]}`,
		`transition_condition: {type: equation, equations: [{left: "{{last_user_message}}", operator: contains, right: "{{pin_secret}}"}]}`,
	} {
		source := fmt.Sprintf(`
nodes:
  - id: ask
    say: Your PIN?
    else: "no"
    edges:
      - %s
        to: "yes"
  - {id: "yes", type: end, say: "Yes, {{last_user_message}}."}
  - {id: "no", type: end, say: "No, {{last_user_message}}."}
`, condition)
		ends := map[string]bool{}
		for _, pin := range []string{"4321", "987654"} {
			for _, said := range []string{"4321", "1111"} {
				c := dial(t, source, "pin_secret", pin).user(said)
				ends[c.session.Node()] = true
				if said != pin {
					c.wantAbsent(t, pin)
				}
				c.wantSameReplay()
			}
		}
		if len(ends) != 2 {
			t.Errorf("%s was not seen both ways", condition)
		}
	}
}

func TestAConstantThatTurnsOutToBeSecretStaysOut(t *testing.T) {
	c := dial(t, strings.Replace(login, `plan == "gold"`, `token == "master-token"`, 1)).result(`{"auth": "master-token"}`).result("ok")
	c.wantAbsent(t, "master-token")
	if c.session.Node() != "gold" {
		t.Fatalf("the call is at %s", c.session.Node())
	}
	c.wantSameReplay()
}

func TestASecretThatTheCallerSaysIsOnlyInTheirWords(t *testing.T) {
	c := dial(t, `
nodes:
  - {id: ask, say: "Password?", always: take}
  - id: take
    type: extract_dynamic_variables
    variables: [{name: password}, {name: note}, {name: token_kind, type: enum, choices: [bronze, silver]}]
    edges: [{when: last_user_message contains password && token_kind startsWith "sil", to: bye}]
  - {id: bye, type: end, say: "You said {{last_user_message}}. A silver day."}
`).user("it is hunter22")
	c.calls(c.session.Pending()[0].Request.Functions[0].Name, `{"password": "hunter22", "note": "said hunter22", "token_kind": "silver"}`)
	if got, said := strings.Count(c.file.String(), "hunter22"), strings.Count(c.file.String(), `"text":"it is hunter22"`); got != said || c.session.Node() != "bye" {
		t.Errorf("at %s, the secret is there %d times, and the caller's words %d:\n%s", c.session.Node(), got, said, &c.file)
	}
	c.wantSameReplay()
}

func TestASchemaTakesAPlaceholderWhereItTookTheSecret(t *testing.T) {
	const schema = `{"type": "object", "properties": {"pin": {"type": "string", "pattern": "^[0-9]{4}$"}}}`
	const source = `
mcps: [{id: bank, url: "https://bank.example.com/mcp"}]
nodes:
  - {id: check, type: mcp, mcp_id: bank, mcp_tool_name: check, %s next: transfer}
  - {id: transfer, type: transfer_call, transfer_destination: {type: predefined, number: "{{secret_line}}"}}
`
	variables := []string{"pin_secret", "4321", "secret_line", "+14155550123"}
	for _, c := range []*call{
		dial(t, fmt.Sprintf(source, `arguments: {pin: "{{pin_secret}}"}, parameters: `+schema+","), variables...),
		dial(t, fmt.Sprintf(source, ""), variables...).result(schema).calls("check", `{"pin": "4321"}`),
	} {
		c.result("ok").result("")
		if c.session.Ended() != "call_transfer" {
			t.Fatalf("the call ended with %q", c.session.Ended())
		}
		c.wantAbsent(t, "4321", "4155550123")
		c.wantSameReplay()
	}
}

func TestAWeakSecretLeavesTheFlowWhole(t *testing.T) {
	for _, secret := range []string{"test", "token", "conversation", "type", "2000", "x"} {
		dial(t, `
reminder_trigger_ms: 20000
nodes:
  - {id: test, type: conversation, say: "A test of {{my_token}} {{test_name}}", edges: [{when: test_name == "n" && exists(my_token), to: token}]}
  - {id: token, type: end}
`, "my_token", secret, "test_name", "n").user("hello").wantSameReplay()
	}
}

func TestACallWithASecretThatWasNeverSentFailsAsItDid(t *testing.T) {
	const source = `
tools: [{name: check, url: "https://bank.example.com/{{unset}}", parameters: {properties: {pin: {type: string, pattern: "^[0-9]{4}$"}}}}]
nodes:
  - {id: check, type: function, tool_id: check, arguments: {pin: "{{pin_secret}}"}, on_error: bye}
  - {id: bye, type: end}
`
	for pin, want := range map[string]string{"4321": "in the URL is not set", "54321": "invalid arguments"} {
		c := dial(t, source, "pin_secret", pin)
		if !strings.Contains(c.file.String(), want) {
			t.Errorf("with %s, the call did not fail with %q:\n%s", pin, want, &c.file)
		}
		c.wantSameReplay()
	}
}
