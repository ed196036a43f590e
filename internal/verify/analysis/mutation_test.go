package analysis

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/golden"
)

// A mutant is a flow with one value replaced, or with nil removed.
type mutant struct {
	kind     string
	old, new *document.Node
}

func (m mutant) applyTo(tree *document.Node) *document.Node {
	if tree == m.old {
		return m.new
	}
	changed := &document.Node{Kind: tree.Kind, Text: tree.Text}
	for _, item := range tree.Items {
		item = m.applyTo(item)
		if item != nil {
			changed.Items = append(changed.Items, item)
		}
	}
	for _, field := range tree.Fields {
		field.Value = m.applyTo(field.Value)
		if field.Value != nil {
			changed.Fields = append(changed.Fields, field)
		}
	}
	return changed
}

var (
	operator = regexp.MustCompile(`[=!<>]=|[<>]|&&|\|\||!?exists`)
	flips    = map[string][]string{
		"==": {"!="}, "!=": {"=="}, ">": {"<=", ">="}, ">=": {"<", ">"}, "<": {">=", "<="}, "<=": {">", "<"},
		"&&": {"||"}, "||": {"&&"}, "exists": {"!exists"}, "!exists": {"exists"},
	}
)

func mutantsOf(g *graph.Graph) (mutants []mutant) {
	for _, node := range g.Nodes {
		for _, edge := range node.Exits() {
			mutants = append(mutants, mutant{"edge removed", edge.Source, nil})
			if edge.Target != nil {
				to, elsewhere := edge.Source, g.Nodes[(edge.Target.Index+1)%len(g.Nodes)]
				if to.Kind == document.Map {
					to = to.Get("to")
				}
				mutants = append(mutants, mutant{"edge redirected", to, document.Text(elsewhere.ID)})
			}
			when := edge.Source.Get("when")
			for _, at := range operator.FindAllStringIndex(when.String(), -1) {
				for _, flipped := range flips[when.Text[at[0]:at[1]]] {
					mutants = append(mutants, mutant{"operator flipped", when, document.Text(when.Text[:at[0]] + flipped + when.Text[at[1]:])})
				}
			}
		}
		if paths := node.Source.Get("response_variables"); paths != nil {
			for i, field := range paths.Fields {
				mutants = append(mutants, mutant{"response path changed", field.Value, document.Text("v2." + field.Value.Text)})
				if next := paths.Fields[(i+1)%len(paths.Fields)]; next.Key != field.Key {
					mutants = append(mutants, mutant{"response path changed", field.Value, next.Value})
				}
			}
		}
	}
	return mutants
}

// A golden quotes the condition of each edge taken, which alone gives a flipped operator away.
var quotedCondition = regexp.MustCompile(`(?m)^(enter .*?\(when\)):.*$`)

func TestGeneratedScenariosCatchMutants(t *testing.T) {
	made := map[string]int{}
	caught := map[string]int{}
	byBehaviour := map[string]int{}
	for _, name := range []string{"order-status", "booking", "payment"} {
		original, err := flow.Load("../../../examples/" + name + "/" + name + ".yaml")
		if err != nil {
			t.Fatal(err)
		}
		tests := generate(t, original).Tests
		for _, m := range mutantsOf(graph.Of(original)) {
			f := parse(t, string(m.applyTo(graph.Of(original).Source).JSON()))
			fails := func(keep func([]byte) []byte) bool {
				return slices.ContainsFunc(tests, func(test Test) bool {
					result := play(t, f, test)
					return result.Err() != nil || !bytes.Equal(keep(test.Golden), keep(golden.Render(f, result.Events)))
				})
			}
			failed := fails(bytes.Clone)
			behaved := fails(func(text []byte) []byte { return quotedCondition.ReplaceAll(text, []byte("$1")) })
			for _, kind := range []string{m.kind, "all"} {
				made[kind]++
				caught[kind] += map[bool]int{true: 1}[failed]
				byBehaviour[kind] += map[bool]int{true: 1}[behaved]
			}
			if !behaved {
				t.Logf("%s: %s: %s -> %s: caught: %t", name, m.kind, m.old, m.new, failed)
			}
		}
	}
	if 100*byBehaviour["all"] < 95*made["all"] {
		t.Errorf("caught %d of %d mutants, which is less than 95%%", byBehaviour["all"], made["all"])
	}
	var table strings.Builder
	for _, kind := range []string{"edge redirected", "edge removed", "operator flipped", "response path changed", "all"} {
		fmt.Fprintf(&table, "| %s | %d | %d | %d |\n", kind, made[kind], caught[kind], byBehaviour[kind])
	}
	if !strings.Contains(manual(t, "coverage.md"), table.String()) {
		t.Errorf("docs/coverage.md should give:\n%s", &table)
	}
}

func manual(t *testing.T, page string) string {
	text, err := os.ReadFile("../../../docs/" + page)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
