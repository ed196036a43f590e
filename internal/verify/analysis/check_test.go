package analysis

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
)

func run(f *flow.Flow, options Options) Report {
	report, _ := Run(context.Background(), f, options) // it fails only when cancelled
	return report
}

func check(f *flow.Flow) flow.Problems { return run(f, Options{}).Problems }

var expectation = regexp.MustCompile("## ([a-z-]+)(?: `([^`]*)`)?")

// In testdata, "## CODE `TEXT`" marks a line that must get that problem. No other may be found.
func TestFindings(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.yaml")
	tested := map[string]bool{codeOverBudget: true}
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		for i, source := range strings.Split(string(text), "---\n") {
			t.Run(fmt.Sprint(filepath.Base(path), "/", i), func(t *testing.T) {
				problems := check(parse(t, source))
				for number, line := range strings.Split(source, "\n") {
					for _, want := range expectation.FindAllStringSubmatch(line, -1) {
						tested[want[1]] = true
						at := slices.IndexFunc(problems, func(p flow.Problem) bool {
							return p.Line == number+1 && p.Code == want[1] && strings.Contains(p.Message, want[2])
						})
						if at < 0 {
							t.Errorf("not found: %s", line)
						} else {
							problems = slices.Delete(problems, at, at+1)
						}
					}
				}
				for _, problem := range problems {
					t.Errorf("unexpected: %s [%s]", problem, problem.Code)
				}
			})
		}
	}
	for _, code := range append([]string{codeRuleBroken, codeRuleDoubtful}, findingCodes...) {
		if !tested[code] || !strings.Contains(manual(t, "checks.md"), "`"+code+"`") {
			t.Errorf("%s needs a test and a place in docs/checks.md", code)
		}
	}
}

func TestExamplesHaveNoFindings(t *testing.T) {
	for _, name := range []string{"order-status", "booking", "payment"} {
		f, err := flow.Load("../../../examples/" + name + "/" + name + ".yaml")
		if err != nil {
			t.Fatal(err)
		}
		for _, problem := range check(f) {
			t.Error(problem)
		}
	}
}

// Each of these was read and found true of its flow.
func TestFindingsOnTheCorpus(t *testing.T) {
	var lines []string
	for name, f := range corpus(t) {
		for _, problem := range check(f) {
			if slices.Contains(findingCodes, problem.Code) {
				lines = append(lines, fmt.Sprintf("%s:%04d %s\n", name[:2], problem.Line, problem.Code))
			}
		}
	}
	slices.Sort(lines)
	if want, _ := os.ReadFile("testdata/corpus.txt"); string(want) != strings.Join(lines, "") {
		t.Errorf("testdata/corpus.txt differs from:\n%s", strings.Join(lines, ""))
	}
}

func TestExcerpt(t *testing.T) {
	source := NewSource([]byte(strings.Join([]string{
		"\uFEFFnodes:", "\t- {id: é, next: b}", `  headers: {Authorization: s3cret}`, `  url: https://me:s3cret@example.com`, `  url: https://example.com?api_key=s3cret`,
		"  cal_api_key: >", "    s3cret", `{"nodes":[],"x":"Bearer s3cret"}`, strings.Repeat("word ", 100), "  say: \x1b[2J",
	}, "\r\n")))
	for line, want := range map[int]string{
		0: "", 2: "     - {id: é, next: b}\n      ^\n", 3: "", 4: "", 5: "", 6: "", 7: "", 8: "", 11: "",
		9: "    " + strings.Repeat("word ", 20) + "\n      ^\n", 10: "      say:  [2J\n      ^\n",
	} {
		if got := source.Excerpt(line, 3); got != want {
			t.Errorf("line %d: got %q, want %q", line, got, want)
		}
	}
}

func TestFindingsGiveNameAndComponent(t *testing.T) {
	problems := check(parse(t, `
components:
  - name: part
    start_node_id: node-1
    nodes:
      - {id: node-1, name: Sort, type: branch, edges: [{when: 1 > 2, to: node-2}], else: node-2}
      - {id: node-2, name: Done, type: end}
start_node_id: node-3
nodes:
  - {id: node-3, name: Booking, type: component, component_id: part, else: bye}
  - {id: bye, type: end}
`))
	const want = `node "node-3/node-1" ("Sort" in "Booking"): the edge to "node-3/node-2" ("Done") is never taken`
	if len(problems) != 1 || !strings.Contains(problems[0].String(), want) {
		t.Errorf("got %q", problems)
	}
}

// A result that lacks a value drops only what the same tool stored. The search tells 16 tools of one variable apart.
func TestRulesOnAVariableThatManyToolsStore(t *testing.T) {
	const call = "  - {id: %s, type: mcp, mcp_id: m, mcp_tool_name: %[1]s, arguments: {}, response_variables: {v: v}, on_error: bye, %s}\n"
	for tools, want := range map[int][]string{3: {Holds, Broken}, 20: {Undecided, Undecided}} {
		source := `mcps: [{id: m, url: "https://mcp.example.com/mcp"}]
rules: [{reach: kept, only_if: exists(v)}, {reach: ask, only_if: exists(v)}]
start_node_id: t0
nodes:
`
		for i := range tools {
			source += fmt.Sprintf(call, fmt.Sprint("t", i), fmt.Sprintf("edges: [{when: exists(v), to: t%d}], else: bye", i+1))
		}
		source += fmt.Sprintf(call, fmt.Sprint("t", tools), "next: kept")
		source += "  - {id: kept, type: branch, next: again}\n"
		source += fmt.Sprintf(call, "again", "next: ask")
		source += "  - {id: ask, say: Once more, always: again}\n  - {id: bye, type: end}\n"
		verdicts := run(parse(t, source), Options{}).Rules
		if verdicts[0].Result != want[0] || verdicts[1].Result != want[1] {
			t.Errorf("with %d tools: %+v", tools, verdicts)
		}
	}
}
