package operator

import (
	"context"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/sandbox"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// Nothing is sent to either.
const (
	ownHost    = "http://127.0.0.1:1"
	clientHost = "http://127.0.0.1:2"
)

var own = Variables{
	"own": ownHost, "api_token": "sesame99", "account": "acct-4711",
	"vault_secret": `{"key":"abracadabra"}`, "settings": `{"url":"` + ownHost + `","pass":"hocuspocus"}`,
}

type acceptAll struct{}

func (acceptAll) Call(context.Context, *nodes.ToolCall) nodes.ToolResult {
	return nodes.ToolResult{Text: "{}"}
}

func (acceptAll) Close() {}

func parse(t *testing.T, source string) *flow.Flow {
	t.Helper()
	f, err := flow.Parse("flow.yaml", []byte(source))
	testkit.Must(t, err)
	return own.Fix(f)
}

// isSent holds a call of one function node, and says whether its request got past the confinement.
func isSent(t *testing.T, node, tool string, fromClient map[string]string) bool {
	t.Helper()
	f := parse(t, "tools: [{name: t, "+tool+"}]\nnodes: [{id: a, type: function, tool_id: t, "+node+"}]")
	session, err := interpreter.NewSession(f, interpreter.Options{Variables: fromClient})
	testkit.Must(t, err)
	driver := drive.Driver{Session: session}
	_, err = driver.Step(interpreter.Input{Kind: interpreter.InputStart})
	testkit.Must(t, err)
	waiting := driver.Waiting()
	if len(waiting) != 1 || waiting[0].Call == nil {
		t.Fatalf("the session waits for %+v", waiting)
	}
	return own.ConfineTools(acceptAll{}, f).Call(t.Context(), waiting[0].Call).Failure == ""
}

func inBody(value string) string { return `parameters: {properties: {v: {const: "` + value + `"}}}` }

func TestWhatIsMadeFromASecretGoesOnlyToTheOperatorsHosts(t *testing.T) {
	for name, test := range map[string]struct{ node, tool string }{
		"a filter in a header":     {"", `headers: {X-A: "{{account | spell}}"}`},
		"a path in a query":        {"", `query_params: {a: "{{settings.pass}}"}`},
		"a filter in the body":     {"", inBody("{{api_token | spell}}")},
		"a path in the body":       {"", inBody("{{vault_secret.key}}")},
		"a copy in a header":       {`set: {a: "{{account}}"}`, `headers: {X-A: "{{a}}"}`},
		"a computed copy":          {`compute: {a: upper(api_token)}`, inBody("{{a}}")},
		"a copy of a part":         {`set: {a: "{{vault_secret.key}}"}`, inBody("{{a}}")},
		"a copy of a copy":         {`set: {a: "{{api_token}}", b: "x {{a | spell}}"}`, inBody("{{b}}")},
		"a filter on a plain copy": {`set: {a: "{{api_token}}"}`, inBody("{{a | spell}}")},
	} {
		t.Run(name, func(t *testing.T) {
			tool := `url: "{{base}}/run", ` + test.tool
			testkit.Equal(t, isSent(t, test.node, tool, map[string]string{"base": clientHost}), false)
			testkit.Equal(t, isSent(t, test.node, tool, map[string]string{"base": ownHost}), true)
		})
	}
}

func TestAClientCannotPassForAPartOfTheOperatorsVariable(t *testing.T) {
	const tool = `url: "{{settings.url}}/run", headers: {X-A: "{{account}}"}`
	testkit.Equal(t, isSent(t, "", tool, nil), true)
	f := parse(t, "tools: [{name: t, "+tool+"}]\nnodes: [{id: a, type: function, tool_id: t}]")
	call := &nodes.ToolCall{Node: "a", Name: "t", Endpoint: &nodes.Endpoint{URL: clientHost + "/run"}}
	testkit.Contains(t, own.ConfineTools(acceptAll{}, f).Call(t.Context(), call).Failure, "names the host 127.0.0.1:2")
}

func TestWhatHoldsNoSecretGoesAnywhere(t *testing.T) {
	for node, tool := range map[string]string{
		"":                                inBody("{{account | spell}}"),
		`set: {a: "{{name}}"}`:            `headers: {X-A: "{{a | spell}}"}`,
		`compute: {a: 'api_token != ""'}`: inBody("{{a}}"),
	} {
		testkit.Equal(t, isSent(t, node, `url: "{{base}}/run", `+tool, map[string]string{"base": clientHost, "name": "Ada"}), true)
	}
}

func TestAScriptThatReadsACopyOfASecretIsConfined(t *testing.T) {
	p := policy{own, parse(t, `nodes: [{id: a, say: Hi, set: {a: "{{api_token | spell}}"}}]`)}
	mayFetch := func(code, host string) bool { return p.checkFetch(code, &sandbox.Request{URL: host + "/run"}) == nil }
	testkit.Equal(t, mayFetch("fetch(dv.base, {body: dv.a})", clientHost), false)
	testkit.Equal(t, mayFetch("fetch(dv.base, {body: dv.a})", ownHost), true)
	testkit.Equal(t, mayFetch("fetch(dv.base, {body: dv.name})", clientHost), true)
}

func TestAVariableIsACredentialThroughAPathOrACopy(t *testing.T) {
	f := parse(t, `
tools: [{name: t, url: "{{own}}", headers: {Authorization: "{{b}}", Cookie: "{{settings.pass}}"}}]
nodes: [{id: a, type: function, tool_id: t, set: {a: "{{account | spell}}", b: "{{a}}{{b | default: x}}"}}]`)
	testkit.Equal(t, strings.Join(own.SecretIn(f), " "), "settings.pass account")
}
