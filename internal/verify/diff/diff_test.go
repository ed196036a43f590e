package diff

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit"
)

const shop = `
start_node_id: ask
model_choice: small
voice_speed: 1.2
mcps: [{id: shop, url: "https://shop.test/mcp"}, {id: bank, url: "https://bank.test/mcp"}]
tools:
  - {name: pay, url: "https://shop.test/pay", parameters: {properties: {amount: {type: number}}}}
  - {name: refund, url: "https://shop.test/refund"}
  - {name: spare, url: "https://shop.test/spare"}
components:
  - {name: survey, start_node_id: rate, nodes: [{id: rate, say: Rate us., always: out}, {id: out, type: end}]}
nodes:
  - {id: ask, prompt: Ask for the order., tool_ids: [pay], edges: [{prompt: Gave it, to: look}, {prompt: Gave up, to: bye}]}
  - {id: look, type: mcp, mcp_id: shop, mcp_tool_name: get, arguments: {n: 2}, response_variables: {status: status, total: total}, next: sort}
  - id: sort
    type: branch
    edges:
      - {when: status == "due", to: charge}
      - {when: status == "paid", to: first}
      - {when: total > 100, to: second}
    else: bye
  - {id: charge, type: function, tool_id: pay, else: bye}
  - {id: first, type: component, component_id: survey, else: bye}
  - {id: second, type: component, component_id: survey, else: bye}
  - {id: bye, type: end, say: Bye.}
`

// edited returns shop with pairs of old and new text replaced.
func edited(t *testing.T, pairs ...string) *flow.Flow {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		testkit.Contains(t, shop, pairs[i])
	}
	return parse(t, "new.yaml", strings.NewReplacer(pairs...).Replace(shop))
}

func TestChanges(t *testing.T) {
	const due, paid, large = `status == "due", to: charge`, `status == "paid", to: first`, `total > 100, to: second`
	for name, test := range map[string]struct{ edit, want []string }{
		"a prompt becomes a sentence":  {[]string{"prompt: Ask for", "say: Ask for"}, []string{`ask instruction.type: "prompt" -> "static_text"`}},
		"words are added to an action": {[]string{"tool_id: pay,", "tool_id: pay, say: One moment.,"}, []string{`charge say: null -> "One moment."`}},
		"words are no longer spoken":   {[]string{"say: Bye.", "say: Bye., speak_during_execution: false"}, []string{`bye speak_during_execution: true -> false`}},
		"the flow's model, once":       {[]string{"small", "large"}, []string{`model: "small" -> "large"`}},
		"a node's model":               {[]string{"id: ask,", "id: ask, model_choice: large,"}, []string{`ask model: "small" -> "large"`}},
		"a node's speech":              {[]string{"id: ask,", "id: ask, voice_speed: 1,"}, []string{`ask voice_speed: 1.2 -> 1`}},
		"a shared tool, once":          {[]string{"test/pay", "test/pay2"}, []string{`tools[pay].url: "https://shop.test/pay" -> "https://shop.test/pay2"`}},
		"an unused tool":               {[]string{"test/spare", "test/x"}, []string{`tools[spare].url: "https://shop.test/spare" -> "https://shop.test/x"`}},
		"a default is left":            {[]string{"{name: pay,", "{name: pay, timeout_ms: 5000,"}, []string{`tools[pay].timeout_ms: 120000 -> 5000`}},
		"a tool's name":                {[]string{"name: pay", "name: bill", "[pay]", "[bill]", "tool_id: pay", "tool_id: bill"}, []string{`tools[bill].name: "pay" -> "bill"`}},
		"a parameter": {
			[]string{"{type: number}}", "{type: number}, note: {type: string}}"}, []string{`tools[pay].parameters.properties.note: null -> {"type":"string"}`},
		},
		"a tool is offered": {
			[]string{"[pay]", "[refund, pay]"}, []string{`ask tools[refund]: null -> {"name":"refund","type":"custom","url":"https://shop.test/refund"}`},
		},
		"another server": {
			[]string{"mcp_id: shop", "mcp_id: bank"},
			[]string{`look mcp_id: {"name":"shop","url":"https://shop.test/mcp"} -> {"name":"bank","url":"https://bank.test/mcp"}`},
		},
		"a server's time-out, once":    {[]string{"{id: shop,", "{id: shop, timeout_ms: 2000,"}, []string{`look mcps[shop].timeout_ms: 30000 -> 2000`}},
		"an argument's type":           {[]string{"n: 2", `n: "2"`}, []string{`look arguments.n: 2 -> "2"`}},
		"a component's node, once":     {[]string{"Rate us.", "Rate me."}, []string{`first/rate say: "Rate us." -> "Rate me."`}},
		"a component's own setting":    {[]string{"{name: survey,", "{name: survey, flex_mode: true,"}, []string{`component.flex_mode: false -> true`}},
		"an id, and not its edges":     {[]string{"bye", "end"}, []string{`end id: "bye" -> "end"`}},
		"the id of a component's node": {[]string{"first", "early"}, []string{`early id: "first" -> "early"`}},
		"a display name":               {[]string{"id: ask,", "id: ask, name: Ask,"}, []string{`ask name: "ask" -> "Ask"`}},
		"swapped destinations": {
			[]string{"Gave it, to: look", "Gave it, to: bye", "Gave up, to: bye", "Gave up, to: look"},
			[]string{`ask edges[1].to: "look" -> "bye"`, `ask edges[2].to: "bye" -> "look"`},
		},
		"an edge in front": {
			[]string{"[{prompt: Gave it", "[{prompt: Angry, to: bye}, {prompt: Gave it"}, []string{`ask edges[1]: null -> {"prompt":"Angry","to":"bye"}`},
		},
		"conditions that may both hold": {[]string{paid, large, large, paid}, []string{`sort edges: ` +
			`[{"when":"status == \"due\"","to":"charge"},{"when":"status == \"paid\"","to":"first"},{"when":"total \u003e 100","to":"second"}] -> ` +
			`[{"when":"status == \"due\"","to":"charge"},{"when":"total \u003e 100","to":"second"},{"when":"status == \"paid\"","to":"first"}]`}},
		"a way for failure": {[]string{"tool_id: pay,", "tool_id: pay, on_error: ask,"}, []string{`charge on_error: null -> "ask"`}},
		"a use of a component less": {
			[]string{"  - {id: second, type: component, component_id: survey, else: bye}\n", "", "to: second", "to: first"},
			[]string{`sort edges[3].to: "second" -> "first"`, `second node: {"id":"second","type":"component","component_id":"survey","component":{"start_node_id":"second/rate"},"else":"bye"} -> null`},
		},
		"a field of the future": {[]string{"id: ask,", "id: ask, hum: false,"}, []string{`ask hum: null -> false`}},

		"conditions that exclude each other": {edit: []string{due, paid, paid, due}},
		"a when as an equation":              {edit: []string{`when: status == "due"`, `equation: '{{status}} == "due"'`}},
		"the spelling of a when":             {edit: []string{"total > 100", "(100 < total)"}},
		"the spelling of a path":             {edit: []string{"total: total", "total: $.total"}},
		"the spelling of a number":           {edit: []string{"1.2", `"1.20"`}},
		"next for a lone else":               {edit: []string{"tool_id: pay, else", "tool_id: pay, next"}},
		"space round a prompt":               {edit: []string{"Ask for the order.", `"Ask for the order.\r\n"`}},
		"an id on an edge":                   {edit: []string{"Gave it,", "Gave it, id: e1,"}},
		"an unused tool less":                {edit: []string{`  - {name: spare, url: "https://shop.test/spare"}` + "\n", ""}},
		"a tool moves into its node": {edit: []string{
			"tool_ids: [pay]", `tools: [{name: pay, url: "https://shop.test/pay", parameters: {properties: {amount: {type: number}}}}]`,
		}},
		"defaults spelt out": {edit: []string{
			"start_node_id: ask", "start_node_id: ask\nstart_speaker: agent\ntimezone: America/Los_Angeles\nallow_user_dtmf: yes\nflex_mode: off\n" +
				"model_temperature: 0\nreminder_trigger_ms: 10000\nmax_call_duration_ms: 3600000\nend_call_after_silence_ms: 600000\nhandbook_config: {ai_disclosure: false}",
			"{name: pay,", "{name: pay, type: custom, method: post, timeout_ms: 120000, headers: {}, speak_after_execution: true, args_at_root: no,",
			"{properties:", "{type: object, required: [], properties:",
			"id: ask,", "id: ask, name: ask, type: subagent, voice_speed: 1.2, model_choice: {type: cascading, model: small}, x-owner: Ada,",
			"mcp_id: shop,", "mcp_id: shop, wait_for_result: true, timeout_ms: 30000, speak_during_execution: false,",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := parse(t, "old.yaml", shop), edited(t, test.edit...)
			testkit.Equal(t, brief(changesBetween(t, before, after)), test.want)
			testkit.Equal(t, len(changesBetween(t, after, before)), len(test.want))
		})
	}
}

func TestAChangeListsTheNodesThatItBearsOn(t *testing.T) {
	changes := changesBetween(t, edited(t), edited(t, "test/pay", "test/x", "Rate us.", "Rate me."))
	testkit.Equal(t, [][]string{changes[0].UsedBy, changes[1].UsedBy}, [][]string{{"ask", "charge"}, {"first/rate", "second/rate"}})
}

func TestTheOrderOfNodesIsAChangeIfItPicksTheStart(t *testing.T) {
	before := parse(t, "a.yaml", "nodes: [{id: a, say: A, always: b}, {id: b, say: B, always: a}]")
	after := parse(t, "b.yaml", "nodes: [{id: b, say: B, always: a}, {id: a, say: A, always: b}]")
	testkit.Equal(t, brief(changesBetween(t, before, after)), []string{`start_node_id: "a" -> "b"`})
}

func TestAConvertedWhenCannotHideAnEdit(t *testing.T) {
	const when = `x-when: 'a == "1" && b == "2" || c == "3"'`
	const nodes = `nodes: [{id: end, type: end}, {id: sort, type: branch, else: end, edges: [EDGES]}]`
	const first, second = `{equation: '{{a}} == "1" && {{b}} == "2"', to: end, ` + when + `}`, `{equation: '{{c}} == "3"', to: end, ` + when + `}`
	with := func(edges string) *flow.Flow { return parse(t, "a.yaml", strings.Replace(nodes, "EDGES", edges, 1)) }
	short := with("{to: end, " + when[len("x-"):] + "}")
	testkit.Equal(t, len(changesBetween(t, short, with(first+", "+second))), 0)
	testkit.Equal(t, brief(changesBetween(t, short, with(first))),
		[]string{`sort edges[1].equation: "a == \"1\" \u0026\u0026 b == \"2\" || c == \"3\"" -> "{{a}} == \"1\" \u0026\u0026 {{b}} == \"2\""`})
}

func TestAComponentInAFileOfItsOwn(t *testing.T) {
	load := func(say, flex string) *flow.Flow {
		f, err := flow.LoadFS(fstest.MapFS{
			"flow.yaml": {Data: []byte("nodes: [{id: a, type: component, component_id: c}]")},
			"c.json":    {Data: []byte(`{"flex_mode": ` + flex + `, "start_node_id": "in", "nodes": [{"id": "in", "say": "` + say + `"}]}`)},
		}, "flow.yaml")
		testkit.Must(t, err)
		return f
	}
	testkit.Equal(t, brief(changesBetween(t, load("Hi", "false"), load("Ho", "true"))), []string{`a component.flex_mode: false -> true`, `a/in say: "Hi" -> "Ho"`})
}
