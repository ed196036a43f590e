package analysis

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
)

// largeFlow has 500 nodes and 50 variables: an identity check, two global nodes
// and a menu of 25 services. Each service tests its own variables and its
// neighbour's, and returns to the menu, so that all of them stay in play.
func largeFlow(t testing.TB) *flow.Flow {
	var source strings.Builder
	write := func(format string, args ...any) { fmt.Fprintf(&source, format+"\n", args...) }
	write(`mcps: [{id: m, url: "https://mcp.example.com/mcp"}]
rules:
  - {reach: s24_act, only_after: verify}
  - {reach: s24_act, only_if: 'amount24 <= 500 && kind0 != "fraud"'}
  - {node: s12_act, at_most: 1}
nodes:
  - {id: hello, say: Who is calling?, always: verify}
  - {id: verify, type: mcp, mcp_id: m, mcp_tool_name: verify, arguments: {}, response_variables: {kind0: kind}, edges: [{when: kind0 == "new", to: menu}], else: bye}
  - {id: help, say: Here is help., global_node_setting: {condition: Asks for help, go_back_conditions: [{prompt: Helped}]}}
  - {id: hours, say: Nine to five., global_node_setting: {condition: Asks the hours, go_back_conditions: [{prompt: Told}]}}
  - {id: bye, type: end, say: Goodbye.}
  - id: menu
    say: What can I do for you?
    edges:`)
	const services = 25
	for s := range services {
		write(`      - {prompt: Wants service %d, to: s%[1]d_ask}`, s)
	}
	for s := range services {
		neighbour, steps := (s+1)%services, 13+min(1, s/6)
		write(`  - {id: s%d_ask, prompt: Ask for the amount., edges: [{prompt: Gave it, to: s%[1]d_note}, {prompt: Changed their mind, to: menu}]}`, s)
		write(`  - {id: s%d_note, type: extract_dynamic_variables, variables: [{name: amount%[1]d, type: number}], next: s%[1]d_look}`, s)
		write(`  - {id: s%d_look, type: mcp, mcp_id: m, mcp_tool_name: look, arguments: {amount: "{{amount%[1]d}}"}, response_variables: {kind%[1]d: kind}, next: s%[1]d_0, on_error: s%[1]d_sorry}`, s)
		for i := range steps {
			switch i % 3 {
			case 0:
				write(`  - {id: s%d_%d, type: branch, edges: [{when: 'kind%[1]d == "k%[2]d" && amount%[1]d > %[2]d0', to: s%[1]d_sorry}], else: s%[1]d_%[3]d}`, s, i, i+1)
			case 1:
				write(`  - {id: s%d_%d, say: "About {{amount%[1]d}}?", edges: [{prompt: Agrees, to: s%[1]d_%[3]d}, {prompt: Refuses, to: menu}]}`, s, i, i+1)
			default:
				write(`  - {id: s%d_%d, type: branch, edges: [{when: 'kind%d == "k%[2]d" || amount%[3]d < %[2]d', to: s%[1]d_sorry}], else: s%[1]d_%[4]d}`, s, i, neighbour, i+1)
			}
		}
		write(`  - {id: s%d_%d, type: branch, edges: [{when: 'amount%[1]d <= 500 && kind0 != "fraud"', to: s%[1]d_act}], else: s%[1]d_sorry}`, s, steps)
		write(`  - {id: s%d_act, type: mcp, say: Doing it., mcp_id: m, mcp_tool_name: act, arguments: {}, next: bye, on_error: s%[1]d_sorry}`, s)
		write(`  - {id: s%d_sorry, say: Sorry., edges: [{prompt: Wants more, to: menu}], else: bye}`, s)
	}
	return parse(t, source.String())
}

func resultsOf(report Report) (results []string) {
	for _, verdict := range report.Rules {
		results = append(results, verdict.Result)
	}
	return results
}

func hasCode(report Report, code string) bool {
	return slices.ContainsFunc(report.Problems, func(p flow.Problem) bool { return p.Code == code })
}

func TestLargeFlowFitsTheBudget(t *testing.T) {
	f := largeFlow(t)
	if c := newChecker(t.Context(), f, Options{}); len(c.graph.Nodes) != 500 || len(c.setters) != 50 {
		t.Fatalf("%d nodes and %d variables", len(c.graph.Nodes), len(c.setters))
	}
	report := run(f, Options{})
	if results := resultsOf(report); !slices.Equal(results, []string{Holds, Holds, Broken}) || hasCode(report, codeOverBudget) {
		t.Errorf("%+v\n%v", report.Rules, report.Problems)
	}
	if suite := generate(t, f); len(suite.Missed) > 0 || len(suite.Reach.Nodes) != len(graph.Of(f).Nodes) {
		t.Errorf("missed: %+v", suite.Missed)
	}
}

func TestSearchStopsAtItsBudget(t *testing.T) {
	f, options := largeFlow(t), Options{Budget: 2000}
	report := run(f, options)
	if slices.Contains(resultsOf(report)[1:], Holds) || !hasCode(report, codeOverBudget) || !strings.Contains(report.Problems.Error(), "budget of 2000") {
		t.Errorf("%+v\n%v", report.Rules, report.Problems)
	}
	suite, err := Generate(context.Background(), f, "flow.yaml", options)
	if err != nil || len(suite.Missed) == 0 {
		t.Fatal(err, suite)
	}
	for _, miss := range suite.Missed {
		if miss.Proved || !strings.Contains(miss.Reason, "budget of 2000") {
			t.Fatalf("%+v", miss)
		}
	}
}

// parityFlow checks twice whether an odd number of its variables are true. To
// prove that the answers agree, the search must try every combination.
func parityFlow(t testing.TB, variables int) *flow.Flow {
	source := "rules: [{node: differ, at_most: 0}]\nnodes:\n"
	for i := range 2 * variables {
		for _, odd := range []int{0, 1} {
			source += fmt.Sprintf("  - {id: p%d_%d, type: branch, edges: [{when: v%d, to: p%d_%d}], else: p%[4]d_%[2]d}\n", i, odd, i%variables, i+1, 1-odd)
		}
	}
	return parse(t, source+fmt.Sprintf("  - {id: p%d_0, type: end}\n  - {id: p%[1]d_1, type: branch, next: differ}\n  - {id: differ, type: end}\n", 2*variables))
}

func TestAHardRuleIsProvedOrLeftOpen(t *testing.T) {
	for variables, want := range map[int]string{6: Holds, 50: Undecided} {
		if report := run(parityFlow(t, variables), Options{Budget: 100_000}); report.Rules[0].Result != want {
			t.Errorf("%d variables: %+v", variables, report.Rules)
		}
	}
}

func BenchmarkCheck500Nodes(b *testing.B) {
	for f := largeFlow(b); b.Loop(); {
		run(f, Options{})
	}
}

func BenchmarkGenerate500Nodes(b *testing.B) {
	for f := largeFlow(b); b.Loop(); {
		b.ReportMetric(float64(len(generate(b, f).Tests)), "scenarios")
	}
}

func BenchmarkCheckPastTheBudget(b *testing.B) {
	for f := parityFlow(b, 50); b.Loop(); {
		run(f, Options{})
	}
}
