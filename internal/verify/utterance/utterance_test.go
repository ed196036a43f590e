package utterance_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/coverage"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/internal/verify/utterance"
	"github.com/callflow/callflow/nodes"
)

// A chatterer numbers its lines and values, and keeps what it was told.
type chatterer struct {
	// says, if set, is every line.
	says string

	mu   sync.Mutex
	told []string
}

func (m *chatterer) Complete(_ context.Context, request *nodes.ModelRequest, _ func(string)) (nodes.ModelReply, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.told = append(m.told, fmt.Sprint(request.Messages))
	if m.says != "" {
		return nodes.ModelReply{Text: m.says}, nil
	}
	if len(request.Functions) == 0 {
		return nodes.ModelReply{Text: fmt.Sprintf("Well: it's #%d, {{user_number}}", len(m.told))}, nil
	}
	parameters, err := document.ParseJSON(request.Functions[0].Parameters)
	values := document.Object()
	for _, field := range parameters.Get("properties").Fields {
		values = values.With(field.Key, document.Text(fmt.Sprintf("0%d", 1000+len(m.told))))
	}
	return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: request.Functions[0].Name, Arguments: values.String()}}}, err
}

func parse(t *testing.T, source string) *flow.Flow {
	t.Helper()
	f, err := flow.Parse("flow.yaml", []byte(source))
	testkit.Must(t, err)
	return f
}

// rewrite does what gen does, with the book in folder.
func rewrite(t *testing.T, f *flow.Flow, folder string, model nodes.Model) (*analysis.Suite, utterance.Summary, error) {
	t.Helper()
	suite, err := analysis.Generate(t.Context(), f, "flow.yaml", analysis.Options{})
	testkit.Must(t, err)
	book, err := utterance.OpenBook(folder)
	testkit.Must(t, err)
	summary, err := utterance.Rewrite(t.Context(), f, suite, utterance.Options{Book: book, Model: model, Parallel: 4, Progress: func(string) {}})
	testkit.Must(t, book.Save())
	return suite, summary, err
}

func textOf(suite *analysis.Suite) (text string) {
	for _, test := range suite.Tests {
		text += string(test.Scenario)
	}
	return text
}

func TestRealFlowsKeepTheirCoverage(t *testing.T) {
	const corpus = "../../../../shared/corpus"
	table, err := os.ReadFile(filepath.Join(corpus, "EXPECTED.tsv"))
	if err != nil {
		testkit.Missing(t, "the corpus beside the repository")
	}
	for row := range strings.Lines(string(table)) {
		cells := strings.Split(row, "\t")
		if cells[3] != "loads" {
			continue
		}
		t.Run(cells[0], func(t *testing.T) {
			t.Parallel()
			f, err := flow.Load(filepath.Join(corpus, cells[0]))
			testkit.Must(t, err)
			folder := t.TempDir()
			suite, summary, err := rewrite(t, f, folder, &chatterer{})
			testkit.Must(t, err)
			testkit.Equal(t, summary.Problems, []utterance.Problem{})
			testkit.Equal(t, summary.Worded, summary.Turns)
			var covered coverage.Set
			for _, test := range suite.Tests {
				script, err := scenario.Parse(test.Name, test.Scenario)
				testkit.Must(t, err)
				played := scenario.Play(t.Context(), f, script, scenario.Options{})
				testkit.Must(t, played.Err())
				testkit.Equal(t, string(golden.Render(f, played.Events)), string(test.Golden))
				covered.Add(f, played.Events)
			}
			if report, err := covered.Report(t.Context(), analysis.Options{}); err != nil || !report.IsFull() {
				t.Errorf("%v\n%s", err, report)
			}
			if strings.Contains(textOf(suite), "user: (") {
				t.Errorf("a caption is left:\n%s", textOf(suite))
			}
			offline, _, err := rewrite(t, f, folder, nil)
			testkit.Must(t, err)
			testkit.Equal(t, textOf(offline), textOf(suite))
		})
	}
}

const desk = `
default_dynamic_variables: {api_token: hush-hush}
start_node_id: ask
nodes:
  - id: ask
    prompt: Ask for the order, and never say hush-hush.
    edges: [{prompt: "The caller names an order, or says {{api_token}}", to: note}]
  - id: note
    type: extract_dynamic_variables
    variables: [{name: order_id, type: string}, {name: tier, type: string}]
    edges: [{when: tier == "gold" && exists(order_id), to: bye}]
  - {id: bye, type: end, say: "{{order_id}} is on its way."}
`

func TestTheModelChoosesOnlyTheValuesThatThePathLeavesOpen(t *testing.T) {
	model := &chatterer{}
	suite, _, err := rewrite(t, parse(t, desk), t.TempDir(), model)
	testkit.Must(t, err)
	told := strings.Join(model.told, "\n")
	testkit.Contains(t, told, `"tier": it is "gold"`, `"order_id": make up`)
	testkit.Contains(t, textOf(suite), "tier: gold", `order_id: "0100`)
	if strings.Contains(told+textOf(suite), "hush-hush") {
		t.Errorf("the secret got out:\n%s\n%s", told, textOf(suite))
	}
}

func TestWordsWithoutTheirValuesAreReported(t *testing.T) {
	_, summary, err := rewrite(t, parse(t, desk), t.TempDir(), &chatterer{says: "It's about my parcel."})
	testkit.Must(t, err)
	testkit.Contains(t, fmt.Sprint(summary.Problems), `the words give no value for "order_id"`)
}

// The file is one that the first release of this format wrote.
func TestWordsOfFormat1StillOpen(t *testing.T) {
	suite, _, err := rewrite(t, parse(t, desk), "testdata/format1", nil)
	testkit.Must(t, err)
	testkit.Contains(t, textOf(suite), "user: I'm a gold member, and it's order 00417.", `order_id: "00417"`, "user: I can't find the number.")
}

func TestTheCallerSpeaksBeforeTheModelChooses(t *testing.T) {
	suite, summary, err := rewrite(t, parse(t, `
tools: [{name: search, url: "https://example.com", description: Looks up an answer.}]
nodes:
  - {id: help, type: subagent, prompt: Help., tool_ids: [search], edges: [{prompt: The caller is satisfied, to: bye}]}
  - {id: bye, type: end}
`), t.TempDir(), &chatterer{})
	testkit.Must(t, err)
	testkit.Equal(t, summary.NearMisses, 1)
	if strings.Contains(textOf(suite), "start:") {
		t.Errorf("the model chooses before the caller has spoken:\n%s", textOf(suite))
	}
}

func TestRepliesAsModelsWriteThem(t *testing.T) {
	f := parse(t, "nodes:\n  - {id: a, say: Hi., edges: [{prompt: The caller wants a refund, to: b}]}\n  - {id: b, type: end}")
	for reply, want := range map[string]string{
		"“Pay me back.”":                              "user: Pay me back.\n",
		"Here is a line:\n\n\"Pay me back.\"\nEnjoy!": "user: Pay me back.\n",
		"**Customer:** Pay me\u00a0back.":             "user: Pay me back.\n",
		"```\nPay me\x1bback.\n```":                   "user: Pay me back.\n",
		"I want a refund.":                            "user: I want a refund.\n",
		"Hi! The caller wants a REFUND.":              "echoes the condition",
		"The customer asks for their money back.":     "describes the caller",
		strings.Repeat("and on ", 100):                "too long",
		" \n…":                                        "has no words",
	} {
		suite, summary, _ := rewrite(t, f, t.TempDir(), &chatterer{says: reply})
		testkit.Contains(t, textOf(suite)+fmt.Sprint(summary.Problems), want)
	}
}

func TestEchoes(t *testing.T) {
	for _, test := range []struct {
		words, condition string
		want             bool
	}{
		{"Yes.", "yes", false},
		{"(Yes)", "yes", true},
		{"I have a billing question", "Billing question", false},
		{"Billing question.", "Billing question", true},
		{"(The caller has said that they would like to…)", "The caller has said that they would like to move their appointment", true},
		{"I would like to move it", "The caller has said that they would like to move their appointment", false},
		{"好的,客户想要退款", "客户想要退款", true},
		{"我想退款", "客户想要退款", false},
		{"", "", false},
	} {
		if got := utterance.Echoes(test.words, test.condition); got != test.want {
			t.Errorf("%q for %q: got %t", test.words, test.condition, got)
		}
	}
}
