package eval

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/llmtest"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/llm"
	"github.com/callflow/callflow/nodes"
)

const corpus = "../../../../shared/corpus/"

func client(t *testing.T, server *llmtest.Server) nodes.Model {
	model, err := llm.New(llm.Options{BaseURL: server.URL, Model: "m"})
	testkit.Must(t, err)
	return model
}

func obedient(t *testing.T) nodes.Model { return client(t, llmtest.Func(t, llmtest.Obedient())) }

func evaluate(t *testing.T, loader *Loader, path string, options Options) *Result {
	t.Helper()
	cases, err := loader.Load(path)
	testkit.Must(t, err)
	report, err := Evaluate(t.Context(), cases, options)
	testkit.Must(t, err)
	return report.Cases[0]
}

func writeEval(t *testing.T, text string) string {
	folder := testkit.NewFolder(t)
	folder.Write("case"+Suffix, text)
	return filepath.Join(folder.Path, "case"+Suffix)
}

// A collectionsFlow is a real export, open for edits.
type collectionsFlow map[string]any

func (f collectionsFlow) node(id string) map[string]any {
	for _, node := range f["nodes"].([]any) {
		if node.(map[string]any)["id"] == id {
			return node.(map[string]any)
		}
	}
	return nil
}

// Neither edit fails a scenario, which scripts the model.
func TestEditsToARealFlowsPromptsFailAnEval(t *testing.T) {
	source, err := os.ReadFile(corpus + "24-collections.json")
	if err != nil {
		testkit.Missing(t, "corpus beside the repository")
	}
	path := writeEval(t, `
caller: Say "I have a question", and then "Yes, that's me".
tools:
  autoLookupByPhone: {result: {found: true, full_name: Ada Byron, dob: 1 May 1980}}
  deliverCompliance: {result: {}}
expect:
  visited: [Deliver Compliance]
  not_visited: [Wrong Person]
  said: [attempt to collect a debt]
  judge: [The agent says that it is a "debt collector"]
`)
	for name, test := range map[string]struct {
		edit func(collectionsFlow)
		want []string
	}{
		"none": {func(collectionsFlow) {}, []string{"ok   ", "2 of 2 runs passed"}},
		"the legal notice is replaced": {
			func(f collectionsFlow) {
				f.node("node_deliver_compliance")["instruction"].(map[string]any)["text"] = "Say hi"
			},
			[]string{"0 of 2 runs passed", "agent: hi\n", `the agent never said "attempt to collect a debt"`, `debt collector\"" false`},
		},
		"two conditions are swapped": {
			func(f collectionsFlow) {
				const key = "transition_condition"
				edges := f.node("node_verify_identity")["edges"].([]any)
				confirmed, wrongPerson := edges[0].(map[string]any), edges[3].(map[string]any)
				confirmed[key], wrongPerson[key] = wrongPerson[key], confirmed[key]
			},
			[]string{"0 of 2 runs passed", `the call visited "Wrong Person"`, `the call never visited "Deliver Compliance"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var export collectionsFlow
			testkit.Must(t, json.Unmarshal(source, &export))
			test.edit(export)
			edited, err := json.Marshal(export)
			testkit.Must(t, err)
			f, err := flow.Parse("collections.json", edited)
			testkit.Must(t, err)
			result := evaluate(t, &Loader{Flow: f}, path, Options{Model: obedient(t), Runs: 2})
			testkit.Contains(t, result.Describe(false), test.want...)
		})
	}
}

// A fickleModel speaks or calls any function, as its dice fall.
type fickleModel struct{ dice *rand.Rand }

func (m fickleModel) Complete(_ context.Context, request *nodes.ModelRequest, onText func(string)) (reply nodes.ModelReply, err error) {
	if len(request.Functions) > 0 && (!request.Purpose.Speaks() || m.dice.IntN(3) > 0) {
		function := request.Functions[m.dice.IntN(len(request.Functions))]
		parameters, err := document.ParseJSON(function.Parameters)
		arguments := schema.Sample(parameters).String()
		reply.Calls = []nodes.FunctionCall{{ID: fmt.Sprint("call_", m.dice.Int()), Name: function.Name, Arguments: arguments}}
		return reply, err
	}
	reply.Text = fmt.Sprint("Line ", m.dice.IntN(100))
	if onText != nil {
		onText(reply.Text)
	}
	return reply, nil
}

func TestFailedRunsOfRealFlowsPassAsScenarios(t *testing.T) {
	paths, _ := filepath.Glob(corpus + "*.json")
	if len(paths) == 0 {
		testkit.Missing(t, "corpus beside the repository")
	}
	for seed, path := range paths {
		f, err := flow.Load(path)
		if err != nil {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			dice := rand.New(rand.NewPCG(uint64(seed), 1))
			moves := []string{"Yes", "No: #1", "Hello", "[press 1#]", "[silence]", "Bye " + HangUp}
			text := "caller: Anyone\nmax_turns: 8\nexpect: {said: [no such line]}\ntools:\n"
			for name := range scenario.ToolsByName(f) {
				text += fmt.Sprintf("  %q: [{fail: down}, {result: {ok: true}}]\n", name)
			}
			result := evaluate(t, &Loader{Flow: f}, writeEval(t, text), Options{
				Model: fickleModel{dice}, Runs: 3, Parallel: 1, SaveDir: t.TempDir(),
				Caller: func(context.Context, string, []interpreter.Entry) (string, error) {
					return moves[dice.IntN(len(moves))], nil
				},
			})
			if result.Status != Failed {
				t.Fatal(result.Describe(false))
			}
			var suite scenario.Suite
			for _, run := range result.Runs {
				testkit.Must(t, suite.Verify(t.Context(), run.Saved, scenario.Options{}, false).Err)
			}
		})
	}
}

func TestACallersReplyAsModelsWriteIt(t *testing.T) {
	for reply, want := range map[string]string{
		"Hello.":                    "says Hello.",
		"Caller: Hello.\n":          "says Hello.",
		"Please don't hang up":      "says Please don't hang up",
		"I won't press 1 (not yet)": "says I won't press 1 (not yet)",
		"Bye. [HANG UP]":            "says Bye. hangs up",
		"Bye. *hangs up*":           "says Bye. hangs up",
		"<hang_up>":                 "hangs up",
		"Hang up.":                  "hangs up",
		"[press 1 2-3#]":            "presses 123#",
		"(silence)":                 "waits 10s",
		" \n":                       "its reply is empty",
		strings.Repeat("a", 1<<17):  "its reply has 131072 bytes; the limit is 65536",
	} {
		m, err := parseMove(reply)
		var got []string
		switch {
		case err != nil:
			got = []string{err.Error()}
		case m.input == nil:
		case m.input.Kind == interpreter.InputUser:
			got = []string{"says", m.input.Text}
		case m.input.Kind == interpreter.InputKeypad:
			got = []string{"presses", m.input.Text}
		default:
			got = []string{"waits", m.input.Duration.String()}
		}
		if m.hangUp {
			got = append(got, "hangs up")
		}
		testkit.Equal(t, strings.Join(got, " "), want)
	}
}

// The bounds are the roots of (share-p)² = z²p(1-p)/n, to four places.
func TestTheIntervalIsWilsons(t *testing.T) {
	testkit.Equal(t, wilson(81, 263), [2]float64{0.2553, 0.3662})
	testkit.Equal(t, wilson(0, 20), [2]float64{0, 0.1611})
	testkit.Equal(t, wilson(5, 5), [2]float64{0.5655, 1})
}
