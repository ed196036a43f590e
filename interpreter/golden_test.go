package interpreter_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/sim"
)

func TestGoldens(t *testing.T) { sim.Test(t, "testdata/goldens") }

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Error(err)
	}
	return string(text)
}

// declared returns the values of a file's constants of one type, so that a new
// one cannot be left out here.
func declared(t *testing.T, path, typeName string, atLeast int) (values []string) {
	for _, match := range regexp.MustCompile(typeName+` += "(\w+)"`).FindAllStringSubmatch(readText(t, path), -1) {
		values = append(values, match[1])
	}
	if len(values) < atLeast {
		t.Fatalf("%s declares only %q", path, values)
	}
	return values
}

func goldenGraph(t *testing.T, folder string) *graph.Graph {
	f, err := flow.Load(folder + "flow.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return graph.Of(f)
}

func TestEveryNodeTypeHasAGolden(t *testing.T) {
	const folder = "testdata/goldens/nodes/"
	g := goldenGraph(t, folder)
	for _, name := range declared(t, "../internal/core/graph/graph.go", "NodeType", 15) {
		if node := g.ByID[name]; node == nil || string(node.Type) != name || !strings.Contains(readText(t, folder+name+".golden"), "enter "+name+" ") {
			t.Errorf("%s%s.golden must enter a node of that id and type", folder, name)
		}
	}
}

func TestEveryToolTypeHasAGolden(t *testing.T) {
	const folder = "testdata/goldens/tools/"
	tools := goldenGraph(t, folder).Nodes[0].Tools
	for _, name := range append(declared(t, "../nodes/tool.go", "ToolKind", 15), graph.ToolExtract, graph.ToolEndCall) {
		index := slices.IndexFunc(tools, func(tool *graph.Tool) bool { return tool.Type == name })
		if index < 0 || !strings.Contains(readText(t, folder+name+".golden"), "call "+tools[index].Name+":") {
			t.Errorf("%s%s.golden must call a tool of that type", folder, name)
		}
	}
}
