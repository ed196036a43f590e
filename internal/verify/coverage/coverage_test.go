package coverage_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/coverage"
	"github.com/callflow/callflow/internal/verify/scenario"
)

const source = `mcps: [{id: s, url: "https://example.com", headers: {Authorization: literal-key}}]
nodes:
  - id: ask
    say: Hello.
    edges:
      - {id: e1, prompt: "The caller\nsays literal-key", to: look}
  - id: look
    name: Look it up
    type: mcp
    mcp_id: s
    mcp_tool_name: find
    arguments: {}
    next: bye
    on_error: ask
  - {id: bye, type: end}
  - id: help
    say: Help.
    global_node_setting:
      condition: Wants help
      go_back_conditions: [{prompt: Helped}]
  - {id: island, say: Nobody comes., always: bye}
`

func parse(t *testing.T, name, source string) *flow.Flow {
	f, err := flow.Parse(name, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func add(t *testing.T, set *coverage.Set, f *flow.Flow, script string) {
	t.Helper()
	s, err := scenario.Parse("a.scenario.yaml", []byte("flow: flow.yaml\n"+script))
	if err != nil {
		t.Fatal(err)
	}
	result := scenario.Play(t.Context(), f, s, scenario.Options{})
	if result.Err() != nil {
		t.Fatal(result.Err())
	}
	set.Add(f, result.Events)
}

func TestCallsAddUp(t *testing.T) {
	var set coverage.Set
	f := parse(t, "flow.yaml", source)
	const island = "proved unreachable, and not counted: 1 of 6 edges, 1 of 5 nodes\n"
	for _, step := range []struct{ script, want string }{
		{"turns: [{user: hi}]", `flow.yaml:7: not covered: node look "Look it up"
flow.yaml:15: not covered: node bye
flow.yaml:16: not covered: node help
flow.yaml:6: not covered: edge ask -> look "Look it up" (The caller says ***)
flow.yaml:13: not covered: edge look "Look it up" -> bye (next)
flow.yaml:14: not covered: edge look "Look it up" -> ask (on_error)
flow.yaml:20: not covered: edge help -> (back) (Helped)
flow.yaml:19: not covered: edge (any node) -> help (Wants help)
flow.yaml:7: not covered: failure of find at look "Look it up"
coverage: 0 of 5 edges (0%), 1 of 4 nodes, 0 of 1 tool failures
` + island},
		{"tools: {find: [{fail: down}]}\nturns: [{user: a, go: help}, {user: b, go: (back)}, {user: c, go: look}]", `flow.yaml:15: not covered: node bye
flow.yaml:13: not covered: edge look "Look it up" -> bye (next)
coverage: 4 of 5 edges (80%), 3 of 4 nodes, 1 of 1 tool failures
` + island},
		{"tools: {find: [{text: here}]}\nturns: [{user: a, go: look}]", "coverage: 5 of 5 edges (100%), 4 of 4 nodes, 1 of 1 tool failures\n" + island},
	} {
		add(t, &set, f, step.script)
		if diff := cmp.Diff(step.want, reportOf(t, &set).String()); diff != "" {
			t.Errorf("after %s (-want +got):\n%s", step.script, diff)
		}
	}
}

func TestFlowsAreCountedApart(t *testing.T) {
	var set coverage.Set
	const twin = "nodes:\n  - {id: a, say: Hi., edges: [{id: e, prompt: Done, to: b}]}\n  - {id: b, type: end}"
	add(t, &set, parse(t, "one.yaml", twin), "turns: [{user: bye, go: b}]")
	add(t, &set, parse(t, "two.yaml", twin), "turns: [{user: hm}]")
	got, err := json.Marshal(reportOf(t, &set))
	want := `{"edges":2,"covered":1,"missing":[{"name":"edge a -\u003e b (Done)","file":"two.yaml","line":2,"node":"a","kind":"prompt","edge":"e","to":"b"}],` +
		`"unreachable":[],"nodes":{"total":4,"covered":3,"missing":[{"name":"node b","file":"two.yaml","line":3,"node":"b"}],"unreachable":[]},` +
		`"tool_failures":{"total":0,"covered":0,"missing":[],"unreachable":[]}}`
	if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

// Whatever the budget, the totals hold at least what a whole search leaves in them.
func TestASearchThatGivesUpRaisesNoCoverage(t *testing.T) {
	var set coverage.Set
	add(t, &set, parse(t, "flow.yaml", source), "turns: [{user: hi}]")
	whole := reportOf(t, &set)
	gaveUp := 0
	for budget := 1; budget < 100_000; budget += 1 + budget/2 {
		report, err := set.Report(t.Context(), analysis.Options{Budget: budget})
		testkit.Must(t, err)
		if report.Edges < whole.Edges || report.Nodes.Total < whole.Nodes.Total || report.ToolFailures.Total < whole.ToolFailures.Total {
			t.Errorf("with a budget of %d:\n%s", budget, report)
		}
		if report.Edges > whole.Edges {
			gaveUp++
			testkit.Contains(t, report.String(), "undecided counts as not covered")
		}
	}
	if gaveUp == 0 {
		t.Error("no budget was too small")
	}
}

func TestFullCoverageNeedsNoSearch(t *testing.T) {
	var set coverage.Set
	f := parse(t, "flow.yaml", "nodes:\n  - {id: a, say: Hi., edges: [{prompt: Done, to: b}]}\n  - {id: b, type: end}")
	stopped, stop := context.WithCancel(t.Context())
	stop()
	add(t, &set, f, "turns: [{user: hm}]")
	if _, err := set.Report(stopped, analysis.Options{}); err == nil {
		t.Fatal("a search went on after it was cancelled")
	}
	add(t, &set, f, "turns: [{user: bye, go: b}]")
	report, err := set.Report(stopped, analysis.Options{})
	testkit.Must(t, err)
	testkit.Equal(t, report.String(), "coverage: 1 of 1 edges (100%), 2 of 2 nodes, 0 of 0 tool failures\n")
}

func TestWhatACallWentThroughIsNotUnreachable(t *testing.T) {
	var set coverage.Set
	add(t, &set, parse(t, "flow.yaml", source), "start_node: island\nturns: [{user: hi}]")
	testkit.Equal(t, reportOf(t, &set).Totals(), "coverage: 1 of 6 edges (16.6%), 2 of 5 nodes, 0 of 1 tool failures\n")
}

func TestPercentIsRoundedDown(t *testing.T) {
	for _, test := range []struct {
		covered, edges int
		want           float64
	}{{9999, 10000, 99.9}, {2, 3, 66.6}, {29, 100, 29}, {0, 0, 100}} {
		if got := (coverage.Report{Covered: test.covered, Edges: test.edges}).Percent(); got != test.want {
			t.Errorf("%d of %d is %g%%, want %g", test.covered, test.edges, got, test.want)
		}
	}
}

func reportOf(t *testing.T, set *coverage.Set) coverage.Report {
	report, err := set.Report(t.Context(), analysis.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}
