package flow_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const corpus = "../../shared/corpus"

// corpusRows returns the file, kind, count of nodes and verdict of each real export.
func corpusRows(t *testing.T) (rows [][]string) {
	if _, err := os.Stat(corpus); err != nil && os.Getenv("CI") == "" {
		t.Skip("the corpus of real exports is not beside the repository")
	}
	for line := range strings.Lines(read(t, filepath.Join(corpus, "EXPECTED.tsv"))) {
		rows = append(rows, strings.Split(line, "\t"))
	}
	return rows[1:]
}

func TestCorpus(t *testing.T) {
	advice := map[string]string{"03": `did you mean "branch"?`, "13": `write it as {"left":`, "18": "give its tool_id here"}
	for _, row := range corpusRows(t) {
		t.Run(row[0], func(t *testing.T) {
			f, err := flow.Load(filepath.Join(corpus, row[0]))
			if row[3] == "invalid" {
				if want := advice[row[0][:2]]; err == nil || want == "" || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v, want an error with %q", err, want)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			g := graph.Of(f)
			outer := slices.DeleteFunc(slices.Clone(g.Nodes), func(node *graph.Node) bool { return node.Parent != nil })
			if g.PromptAgent != (row[1] == "llm") || !g.PromptAgent && strconv.Itoa(len(outer)) != row[2] {
				t.Errorf("got %d nodes (prompt agent: %v), want %q", len(outer), g.PromptAgent, row[1:3])
			}
			if out, err := start(f); err != nil || len(out.Effects) == 0 && !g.UserStarts && !g.Start.Target.Is(catalog.Listens) {
				t.Errorf("starting gives no effect, or the error %v", err)
			}
		})
	}
}

func start(f *flow.Flow) (interpreter.Output, error) {
	session, err := interpreter.NewSession(f, interpreter.Options{})
	if err != nil {
		return interpreter.Output{}, err
	}
	return session.Step(interpreter.Input{Kind: interpreter.InputStart})
}

func compiled(t *testing.T, source string) *graph.Graph {
	t.Helper()
	f, err := flow.Parse("flow.yaml", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return graph.Of(f)
}

func TestWrappers(t *testing.T) {
	const bare, llm = `{"nodes": [{"id": "main", "say": "Hi"}]}`, `{"general_prompt": "Help."}`
	const zone = `"timezone": "Asia/Tokyo"`
	for _, source := range []string{
		`{` + zone + `, "nodes": [{"id": "main", "say": "Hi"}]}`,
		`{"agent": {` + zone + `}, "nodes": [{"id": "main", "say": "Hi"}]}`,
		`{` + zone + `, "retellLlmData": null, "conversationFlow": ` + bare + `}`,
		`[{` + zone + `, "conversationFlow": ` + bare + `}]`,
		`{"items": [{` + zone + `, "conversationFlow": ` + bare + `}], "has_more": false}`,
		`{"agent": {` + zone + `}, "conversation_flow": ` + bare + `}`,
		`{` + zone + `, "conversationFlow": {}, "retellLlmData": ` + llm + `}`,
		`{` + zone + `, "response_engine": {"type": "retell-llm"}, "conversationFlow": {"nodes": []}, "retellLlmData": ` + llm + `}`,
		`{"agent": {` + zone + `}, "llm": ` + llm + `}`,
		`{"ok": true, "data": {"results": [{` + zone + `, "conversationFlow": ` + bare + `}]}}`,
		`{"meta": {"states": ["TX"]}, "layout": {"nodes": [{"id": "main"}]}, "export": {` + zone + `, "conversationFlow": ` + bare + `}}`,
		`{"backup": {"agent": {` + zone + `}, "flow": ` + bare + `}}`,
		`{"agents": [{` + zone + `, "response_engine": {"type": "retell-llm", "llm_id": "1"}}], "llms": [` + llm + `]}`,
		`[{` + zone + `, "response_engine": {"type": "conversation-flow"}}, ` + bare + `, 7, null]`,
		`{` + zone + `, "response_engine": {"llm_id": "1", "general_prompt": "Help."}}`,
	} {
		if g := compiled(t, source); g.Start.To != "main" || g.Declared.Zone != "Asia/Tokyo" || len(g.Warnings) > 0 {
			t.Errorf("%s starts at %s in %s, with %v", source, g.Start.To, g.Declared.Zone, g.Warnings)
		}
	}
}

func TestQuirks(t *testing.T) {
	g := compiled(t, `
start_node_id: 007
model_config: {type: cascading, primary: {model: big}}
default_dynamic_variables: {zip: 02134, phone: +14155550123, price: 1.10, answer: no, unset: null, list: [1]}
mcps:
  - {id: a, name: Orders, url: "https://user:{{pass}}@example.com?api_key={{k}}", headers: {Authorization: "Bearer {{who}}", X-Auth: literal, "": ""}}
tools:
  - {type: host, name: plain, parameters: {properties: []}}
  - {type: client, name: timed, timeout_ms: 5000}
  - type: integration_app
    name: book
    parameters: [{properties: {event: {const: "1"}}, required: [event]}, {properties: {time: {type: string}}, required: [time]}]
nodes:
  - {id: 007, say: Hi, model_choice: null, edges: null, tool_ids: [plain, timed, book], always: b}
  - {id: b, type: mcp, mcp_id: Orders, mcp_tool_name: get, response_variables: [], always_edge: {destination_node_id: c}}
  - {id: c, type: transfer_call, transfer_destination: +14155550123, wait_for_result: false}
`)
	first, lookUp := g.ByID["007"], g.ByID["b"]
	for _, check := range []struct{ got, want any }{
		{fmt.Sprint(g.Declared.Defaults), "map[answer:no list:[1] phone:+14155550123 price:1.10 zip:02134]"},
		{fmt.Sprint(g.Declared.SecretNames, g.Declared.Credentials), "[who pass k] [literal]"},
		{first.Model, "big"},
		{first.Type, graph.NodeType(nodes.NodeSubagent)},
		{first.Tools[0].Timeout, time.Duration(0)},
		{first.Tools[0].Parameters.Root.String(), `{"properties":{},"type":"object"}`},
		{first.Tools[1].Timeout, 5 * time.Second},
		{first.Tools[2].Parameters.Root.String(), `{"properties":{"event":{"const":"1"},"time":{"type":"string"}},"required":["event","time"],"type":"object"}`},
		{lookUp.Action.Timeout, 30 * time.Second},
		{lookUp.Next.To, "c"},
		{g.ByID["c"].Action.Background, false},
		{g.ByID["c"].Action.Arguments.Root.String(), `{"number":"+14155550123"}`},
	} {
		if check.got != check.want {
			t.Errorf("got %v, want %v", check.got, check.want)
		}
	}
}

func TestEndNodeLines(t *testing.T) {
	const prompt, static = "instruction: {type: prompt, text: Bye}", "instruction: {type: static_text, text: Bye}"
	for fields, want := range map[string][2]bool{ // spoken in the flow, and in a component
		"say: Bye": {true, true}, "prompt: Bye": {true, true}, static: {true, false}, prompt: {true, false},
		prompt + ", speak_during_execution: true": {true, true}, static + ", speak_during_execution: false": {false, false},
	} {
		node := "{id: bye, type: end, " + fields + "}"
		g := compiled(t, "components: [{name: c, start_node_id: bye, nodes: ["+node+"]}]\nnodes: [{id: a, type: component, component_id: c}, "+node+"]")
		if got := [2]bool{g.ByID["bye"].Action.Announce != nil, g.ByID["a/bye"].Action.Announce != nil}; got != want {
			t.Errorf("%s: got %v, want %v", fields, got, want)
		}
	}
}

func TestSharedComponentBesideTheFlow(t *testing.T) {
	files := fstest.MapFS{
		"flows/flow.yaml":   {Data: []byte("start_node_id: a\nnodes:\n- {id: a, type: component, component_id: verify, else: b}\n- {id: b, type: component, component_id: ../outside}")},
		"flows/verify.json": {Data: []byte(`{"start_node_id": "ask", "nodes": [{"id": "ask", "say": "Your name?", "colour": 1}]}`)},
		"outside.json":      {Data: []byte(`{"start_node_id": "ask", "nodes": [{"id": "ask", "say": "Hi"}]}`)},
	}
	f, err := flow.LoadFS(files, "flows/flow.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if out, _ := start(f); len(out.Effects) != 1 || out.Effects[0].Text != "Your name?" {
		t.Errorf("the call starts with %+v", out.Effects)
	}
	if got := f.Warnings(); len(got) != 2 || got[0].Code != "unknown-component" || got[1].File != filepath.FromSlash("flows/verify.json") || got[1].Node != "a/ask" {
		t.Errorf("the warnings are %v", []flow.Problem(got))
	}
}

func TestMissingFile(t *testing.T) {
	if _, err := flow.Load("testdata/absent.yaml"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func repeat(count int, format string) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, format, i, i+1)
	}
	return out.String()
}

func TestLimits(t *testing.T) {
	uses := "nodes:\n" + repeat(200, "- {id: n%d, type: component, component_id: c, name: n%d}\n")
	for want, source := range map[string]string{
		"limit of 20000 nodes": uses + "components:\n- name: c\n  nodes:\n" + repeat(100, "  - {id: n%d, say: s%d}\n"),
		"limit of 32 MiB":      uses + "components: [{name: c, nodes: [{id: a, say: " + strings.Repeat("a", 200_000) + "}]}]",
		"limit of 500 tools":   "nodes:\n- id: a\n  tools:\n" + repeat(501, "  - {type: host, name: t%d_%d}\n"),
		"mcps has 501 entries": "nodes: [{id: a}]\nmcps:\n" + repeat(501, "- {id: s%d, url: 'https://example.com/%d'}\n"),
		"the limit is 20000":   "nodes: [{id: a, type: code, code: " + strings.Repeat("a", 20001) + "}]",
		"limit of 1000 bytes":  "nodes: [{id: " + strings.Repeat("a", 1001) + "}]",
		"more than 500 errors": "nodes:\n" + repeat(2000, "- {id: n%d, say: Hi, next: m%d}\n"),
	} {
		if _, err := flow.Parse("flow.yaml", []byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
}

func chain(nodes int) []byte {
	const node = `{"id": "n%d", "say": "Step {{step}}", "edges": [{"when": "step > 1", "to": "n0"}, {"prompt": "Go on", "to": "n%d"}]},` + "\n"
	return fmt.Appendf(nil, `{"start_node_id": "n0", "nodes": [%s {"id": "n%d", "type": "end"}]}`, repeat(nodes-1, node), nodes-1)
}

func BenchmarkLoad(b *testing.B) {
	for _, format := range []string{"json", "yaml"} {
		for _, nodes := range []int{500, 5000} {
			data := chain(nodes)
			if format == "yaml" {
				data = append([]byte("# not JSON\n"), data...)
			}
			b.Run(fmt.Sprintf("%s/%d", format, nodes), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := flow.Parse("flow."+format, data); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func TestAllocationsGrowInStepWithNodes(t *testing.T) {
	cost := func(data []byte) float64 {
		return testing.AllocsPerRun(1, func() {
			if _, err := flow.Parse("flow.json", data); err != nil {
				t.Fatal(err)
			}
		})
	}
	if ratio := cost(chain(5000)) / cost(chain(500)); ratio > 11 {
		t.Errorf("ten times the nodes take %.1f times the allocations", ratio)
	}
}

func FuzzLoad(f *testing.F) {
	for _, archive := range problemArchives(f) {
		for _, file := range archive.Files {
			f.Add(expectation.ReplaceAll(file.Data, nil))
		}
	}
	f.Add(chain(3))
	f.Fuzz(func(t *testing.T, data []byte) {
		loaded, err := flow.Parse("flow.yaml", data)
		if problems := problemsOf(t, loaded, err); err != nil && problems.Error() == "" {
			t.Errorf("the flow is refused with no error: %v", []flow.Problem(problems))
		}
		if err == nil {
			if _, err := start(loaded); err != nil {
				t.Error(err)
			}
		}
	})
}
