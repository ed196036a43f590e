package analysis

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/testkit"
)

// A shape is a kind of flow that grows in one way.
type shape struct {
	name string
	size int
	// write adds the nodes. They may lead to "bye".
	write func(line func(format string, args ...any), size int)
}

var shapes = []shape{
	{"globals", 5, func(line func(string, ...any), size int) {
		const chain = 30
		for i := range chain {
			line(`  - {id: n%d, say: Go on., edges: [{prompt: Goes on, to: n%d}]}`, i, i+1)
		}
		line(`  - {id: n%d, type: branch, next: bye}`, chain)
		for i := range size {
			line(`  - {id: g%d, say: Help., global_node_setting: {condition: Asks about %[1]d, go_back_conditions: [{prompt: Helped}]}}`, i)
		}
		line(`rules: [{reach: bye, only_after: n%d}]`, chain/2)
	}},
	{"ring", 500, func(line func(string, ...any), size int) {
		for i := range size {
			line(`  - {id: n%d, say: Go on., edges: [{when: v%[1]d == "stop", to: bye}, {prompt: Goes on, to: n%d}]}`, i, (i+1)%size)
		}
	}},
	{"ring-of-one-variable", 500, func(line func(string, ...any), size int) {
		for i := range size {
			line(`  - {id: n%d, say: Go on., edges: [{when: v == "%[1]d", to: bye}, {prompt: Goes on, to: n%d}]}`, i, (i+1)%size)
		}
	}},
	{"silent-ring", 500, func(line func(string, ...any), size int) {
		for i := range size {
			line(`  - {id: n%d, type: branch, edges: [{when: v%[1]d == "stop", to: bye}], else: n%d}`, i, (i+1)%size)
		}
	}},
	{"dead-edges", 200, func(line func(string, ...any), size int) {
		for i := range size {
			line(`  - {id: n%d, type: branch, edges: [{when: v%[1]d == "a", to: m%[1]d}], else: n%d}`, i, i+1)
			line(`  - {id: m%d, type: branch, edges: [{when: v%[1]d == "b", to: bye}], else: n%d}`, i, i+1)
		}
		line(`  - {id: n%d, type: branch, next: bye}`, size)
	}},
	{"silences", 200, func(line func(string, ...any), size int) {
		for i := range size {
			line(`  - {id: n%d, type: mcp, mcp_id: m, mcp_tool_name: get, arguments: {}, response_variables: {v: v}, edges: [{when: exists(v), to: n%d}]}`, i, i+1)
		}
		line(`  - {id: n%d, type: branch, next: bye}`, size)
	}},
	{"silent-tools", 200, func(line func(string, ...any), size int) {
		for i := range size {
			line(`  - {id: n%d, type: mcp, mcp_id: m, mcp_tool_name: get, arguments: {}, next: n%d}`, i, i+1)
		}
		line(`  - {id: n%d, type: branch, next: bye}`, size)
	}},
	{"extractions", 200, func(line func(string, ...any), size int) {
		for i := range size {
			line(`  - {id: n%d, say: "Was it {{v%d}}?", edges: [{prompt: Answers, to: m%[1]d}]}`, i, max(i-1, 0))
			line(`  - {id: m%d, type: extract_dynamic_variables, variables: [{name: v%[1]d}], edges: [{when: v%[1]d == "stop", to: bye}], else: n%d}`, i, i+1)
		}
		line(`  - {id: n%d, type: branch, next: bye}`, size)
	}},
}

func (s shape) flow(t testing.TB, size int) *flow.Flow {
	var source strings.Builder
	source.WriteString("mcps: [{id: m, url: \"https://mcp.example.com/mcp\"}]\nstart_node_id: n0\nnodes:\n  - {id: bye, type: end}\n")
	s.write(func(format string, args ...any) { fmt.Fprintf(&source, format+"\n", args...) }, size)
	return parse(t, source.String())
}

func BenchmarkGrowth(b *testing.B) {
	for _, s := range shapes {
		for _, size := range []int{s.size, 10 * s.size} {
			b.Run(fmt.Sprint(s.name, "/", size), func(b *testing.B) {
				for f := s.flow(b, size); b.Loop(); {
					if hasCode(run(f, Options{}), codeOverBudget) {
						b.Error("over budget")
					}
				}
			})
		}
	}
}

func productionFlow(t testing.TB) *flow.Flow {
	f, err := flow.Load("../../../../shared/data/large-flow.json")
	if errors.Is(err, fs.ErrNotExist) {
		testkit.Missing(t, "shared folder beside the repository")
	}
	testkit.Must(t, err)
	return f
}

func TestProductionFlowLeavesNothingUndecided(t *testing.T) {
	f := productionFlow(t)
	if report := run(f, Options{}); hasCode(report, codeOverBudget) {
		t.Error(report.Problems)
	}
	suite := generate(t, f)
	playSuite(t, f, suite)
	requireProved(t, f, suite)
}

// With a budget in proportion to the size, growth that is worse than linear shows without a clock.
func TestWorkGrowsWithTheFlow(t *testing.T) {
	const statesPerNode = 1000
	for _, s := range shapes {
		f := s.flow(t, 2*s.size)
		report := run(f, Options{Budget: statesPerNode * len(graph.Of(f).Nodes)})
		if hasCode(report, codeOverBudget) || hasCode(report, codeRuleDoubtful) {
			t.Errorf("%s: over budget", s.name)
		}
	}
}

func BenchmarkCheckProductionFlow(b *testing.B) {
	for f := productionFlow(b); b.Loop(); {
		run(f, Options{})
	}
}

func BenchmarkGenerateProductionFlow(b *testing.B) {
	for f := productionFlow(b); b.Loop(); {
		suite := generate(b, f)
		b.ReportMetric(float64(len(suite.Tests)), "scenarios")
	}
}
