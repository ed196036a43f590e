package interpreter_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/nodes"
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
	for _, of := range catalog.Nodes() {
		name := of.Name
		if node := g.ByID[name]; node == nil || node.Type != of || !strings.Contains(readText(t, folder+name+".golden"), "enter "+name+" ") {
			t.Errorf("%s%s.golden must enter a node of that id and type", folder, name)
		}
	}
}

func TestEveryToolTypeHasAGolden(t *testing.T) {
	const folder = "testdata/goldens/tools/"
	tools := goldenGraph(t, folder).Nodes[0].Tools
	for _, of := range append(catalog.Tools(), graph.ToolType(nodes.ToolKnowledgeBase)) {
		name := of.Name
		index := slices.IndexFunc(tools, func(tool *graph.Tool) bool { return tool.Type == of })
		if index < 0 || !strings.Contains(readText(t, folder+name+".golden"), "call "+tools[index].Name+":") {
			t.Errorf("%s%s.golden must call a tool of that type", folder, name)
		}
	}
}
