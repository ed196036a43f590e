package mcpnode_test

import (
	"bufio"
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

const (
	bigID = "12345678901234567890"
	unset = "(unset)"
)

type paths = map[string]string

var (
	anOrder   = paths{"status": "shipped", "$.id": bigID}
	twoOrders = paths{"$[0].id": bigID, "1.status": "lost", "$[*].status": `["shipped","lost"]`, "$[2]": unset}
)

// shapes has what each path must read from a tool of server.py, whatever serves
// it, and whether or not its function declares a type.
var shapes = map[string]paths{
	"json_text": anOrder, "dict": anOrder, "dict_of_any": anOrder, "model": anOrder, "optional_model": anOrder,
	"blocks": anOrder, "resource": anOrder, "text_and_resource": anOrder,
	"json_list_text": twoOrders, "list": twoOrders, "models": twoOrders,
	"own_result": {"result": "won"},
	"one_model":  {"$[0].status": "shipped", "$[1]": unset},
	"no_models":  {"$[0]": unset},
	"no_model":   {"status": unset},
	"none":       {"result": unset},
	"texts":      {"$[0]": "9 am", "$[-1]": "two\nlines"},
	"one_text":   {"$[0]": "9 am"},
	"numbers":    {"$[1]": "4"},
	"link":       {"uri": "orders://1"},

	"text_resource": {"$[0]": "shipped"},
}

// A scalar is under result if its type is declared, and else the whole result.
var scalars = map[string]string{"text": "shipped", "number": "42", "fraction": "2.5", "boolean": "true"}

// shapesFlow has a node for each tool, and a variable for each path.
func shapesFlow() (source string, want map[string]string) {
	tools := map[string]paths{"search": {"result": "4 True eu wést"}}
	for name, read := range shapes {
		tools[name], tools["untyped_"+name] = read, read
	}
	for name, value := range scalars {
		tools[name], tools["untyped_"+name] = paths{"result": value}, paths{"$": value}
	}
	want = map[string]string{}
	var nodes []string
	for tool, read := range tools {
		var outputs []string
		for path, value := range read {
			name := fmt.Sprint(tool, "_", len(outputs))
			outputs = append(outputs, fmt.Sprintf("%s: %q", name, path))
			if value != unset {
				want[name] = value
			}
		}
		arguments := ""
		if tool == "search" {
			arguments = searchArguments
		}
		nodes = append(nodes, fmt.Sprintf("  - {id: n%d, type: mcp, mcp_id: python, mcp_tool_name: %s, %sresponse_variables: {%s}, next: n%d}\n",
			len(nodes), tool, arguments, strings.Join(outputs, ", "), len(nodes)+1))
	}
	const head = "mcps: [{id: python, url: \"{{url}}\", timeout_ms: 120000}]\nstart_node_id: n0\nnodes:\n"
	return head + strings.Join(nodes, "") + fmt.Sprintf("  - {id: n%d, type: end}\n", len(nodes)), want
}

// The server takes no text for these numbers, and its newest revision wants the region in a header too.
const searchArguments = `arguments: {query: {limit: "{{limit}}", open: "{{open}}"}, region: eu wést},
    parameters: {properties: {query: {$ref: "#/$defs/Query"}},
      $defs: {Query: {properties: {limit: {type: integer}, open: {anyOf: [{type: boolean}, {type: "null"}]}}}}}, `

func TestPythonServers(t *testing.T) {
	installed := os.Getenv("CALLFLOW_TEST_PEERS")
	if installed == "" {
		testkit.Missing(t, "Python MCP server: source .ci/setup.d/60-peers.sh")
	}
	for _, server := range []struct{ environment, kind string }{{"mcp2", "fastmcp"}, {"mcp2", "sdk"}, {"mcp2", "sdk-modern"}, {"mcp1", "sdk"}} {
		t.Run(server.environment+" "+server.kind, func(t *testing.T) {
			url := startPython(t, filepath.Join(installed, server.environment, "bin", "python"), server.kind)
			source, want := shapesFlow()
			f, err := flow.Parse("flow.yaml", []byte(source))
			testkit.Must(t, err)
			options := interpreter.Options{Variables: map[string]string{"url": url, "limit": "4", "open": "true"}}
			maps.Copy(want, options.Variables)

			var recorded bytes.Buffer
			live, err := interpreter.Start(t.Context(), f, options, interpreter.Host{Tools: newClient(t), Record: &recorded})
			testkit.Must(t, err)
			for update := range live.Updates() {
				if update.Event.Kind == interpreter.EventToolError {
					t.Errorf("%s: %s", update.Event.Name, update.Event.Text)
				}
				if update.Kind == interpreter.UpdateEnd || update.Kind == interpreter.UpdateListen {
					live.Close()
				}
			}
			testkit.Equal(t, live.Session().Variables(), want)
			testkit.Equal(t, playAsScenario(t, f, options, &recorded), want)
		})
	}
}

// playAsScenario turns a record into a scenario's file, and returns the variables that its mocks set.
func playAsScenario(t *testing.T, f *flow.Flow, options interpreter.Options, recorded *bytes.Buffer) map[string]string {
	read, err := record.Parse(recorded.Bytes())
	testkit.Must(t, err)
	var inputs []interpreter.Input
	for _, step := range read.Steps {
		inputs = append(inputs, step.Input)
	}
	captured, err := scenario.FromInputs(f, options, inputs)
	testkit.Must(t, err)
	path := filepath.Join(t.TempDir(), "call.scenario.yaml")
	testkit.Must(t, scenario.Save(t.Context(), path, captured, f, "flow.yaml"))
	loaded, err := scenario.Load(path)
	testkit.Must(t, err)
	return scenario.Play(t.Context(), f, loaded, scenario.Options{}).Session.Variables()
}

func startPython(t *testing.T, python, kind string) (url string) {
	server := exec.CommandContext(t.Context(), python, "testdata/python/server.py", kind)
	server.Env = []string{"HOME=" + t.TempDir(), "FASTMCP_CHECK_FOR_UPDATES=off", "FASTMCP_TELEMETRY_MODE=off", "PYTHONUTF8=1"}
	server.Stderr = t.Output()
	output, err := server.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the end of the test's context has killed it
	port, err := bufio.NewReader(output).ReadString('\n')
	testkit.Must(t, err)
	return "http://127.0.0.1:" + strings.TrimSpace(port) + "/mcp"
}
