package analysis

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

func parse(t testing.TB, source string) *flow.Flow {
	t.Helper()
	f, err := flow.Parse("flow.yaml", []byte(source))
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return f
}

func generate(t testing.TB, f *flow.Flow) *Suite {
	t.Helper()
	suite, err := Generate(context.Background(), f, "flow.yaml", Options{})
	if err != nil {
		t.Fatal(err)
	}
	return suite
}

func play(t testing.TB, f *flow.Flow, test Test) *scenario.Result {
	t.Helper()
	s, err := scenario.Parse(test.Name, test.Scenario)
	if err != nil {
		t.Fatal(err)
	}
	return scenario.Play(context.Background(), f, s, scenario.Options{})
}

// playSuite checks the scenarios against their goldens, and against what the
// suite claims. It returns the keys of the edges that they take.
func playSuite(t *testing.T, f *flow.Flow, suite *Suite) map[string]bool {
	t.Helper()
	reached := map[string]bool{}
	for _, test := range suite.Tests {
		result := play(t, f, test)
		if diff := golden.Diff(test.Golden, golden.Render(f, result.Events)); result.Err() != nil || diff != "" {
			t.Errorf("%s: %v\n%s", test.Name, result.Err(), diff)
		}
		for _, key := range Milestones(result.Events) {
			reached[key] = true
		}
	}
	for _, edge := range suite.Covered.Edges {
		if !reached[edge.Key] {
			t.Errorf("no scenario takes %s, which is said to be covered", edge.Key)
		}
	}
	undecided := slices.ContainsFunc(suite.Missed, func(miss Miss) bool { return !miss.Proved })
	if suite.Covered.Len() < suite.Reach.Len() && !undecided {
		t.Errorf("%d of %d parts are covered, and no miss says why", suite.Covered.Len(), suite.Reach.Len())
	}
	return reached
}

// requireProved fails unless test --cover would find the suite whole.
func requireProved(t *testing.T, f *flow.Flow, suite *Suite) {
	t.Helper()
	for _, miss := range suite.Missed {
		if !miss.Proved {
			t.Errorf("neither reached nor ruled out: %+v", miss)
		}
	}
	reach, err := Reachable(t.Context(), f, Options{})
	testkit.Must(t, err)
	if reach.Len() != suite.Covered.Len() {
		t.Errorf("%d of %d parts are covered", suite.Covered.Len(), reach.Len())
	}
}

// corpus returns the valid flows among those that were collected from public repositories.
func corpus(t *testing.T) map[string]*flow.Flow {
	const folder = "../../../../shared/corpus"
	table, err := os.ReadFile(filepath.Join(folder, "EXPECTED.tsv"))
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("the corpus is not beside the repository")
	} else if err != nil {
		t.Fatal(err)
	}
	flows := map[string]*flow.Flow{}
	for line := range strings.Lines(string(table)) {
		if cells := strings.Split(line, "\t"); cells[3] == "loads" {
			flows[cells[0]], err = flow.Load(filepath.Join(folder, cells[0]))
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	return flows
}

func TestCorpusIsCovered(t *testing.T) {
	for name, f := range corpus(t) {
		t.Run(name, func(t *testing.T) {
			suite := generate(t, f)
			playSuite(t, f, suite)
			requireProved(t, f, suite)
		})
	}
}

func TestValuesAreWorkedOut(t *testing.T) {
	conditions := []string{
		`a == "x" && b != "x"`, `a > 100 && a < 100.5`, `a >= -3 && a <= -3 && a != "-3"`, `a == "02134"`, `a == "null"`, `a == ""`,
		`!exists(a) && exists(b)`, `a in 5..9`, `a && !b`, `a == b`, `a != b && a == "x"`, `a > b`, `a + b > 100`, `a * 2 == 14`, `a % 7 == 3`,
		`a contains "x" && a contains "y" && !(a contains "z")`, `a startsWith "AB" && a endsWith "9"`, `lower(a) == "yes" && a != "yes"`,
		`len(a) == 10`, `a matches "^[A-Z]{2}-\\d{4}$"`, `(a ?? "none") == "none"`, `a > "m"`, `a == "12345678901234567890"`,
		`host == "gold"`, `preset != "on"`, `last_user_message contains "agent"`, `current_hour >= 17`, `call_type == "phone_call"`,
		`tool_error contains "timeout"`, `status == "failure"`, `count > 3 && choice == "b" && !flag`, `api_token == "letmein"`,
		`first == "x" && second == "y"`, `any == "x"`, `matched == "x"`, `deep == "x"`, `last == "x"`,
	}
	for _, condition := range conditions {
		t.Run(condition, func(t *testing.T) {
			f := parse(t, `
default_dynamic_variables: {preset: "on"}
mcps: [{id: m, url: "{{server}}"}]
nodes:
  - {id: ask, say: Hello., always: note}
  - id: note
    type: extract_dynamic_variables
    variables: [{name: count, type: number}, {name: choice, type: enum, choices: [a, b]}, {name: flag, type: boolean}]
    next: look
  - id: look
    type: mcp
    mcp_id: m
    mcp_tool_name: look
    execution_status_variable: status
    response_variables:
      a: a
      b: data.b
      api_token: token
      first: rows[0].id
      second: rows.1.id
      last: tail[-1]
      any: $.items[*].name
      matched: $.slots[?(@.kind == 'free')].time
      deep: $..inner
    edges: [{when: '`+condition+`', to: "yes"}]
    else: "no"
  - {id: "yes", type: end}
  - {id: "no", type: end}
`)
			suite := generate(t, f)
			if covered := playSuite(t, f, suite); !covered["look#1"] || !covered["look#else"] {
				t.Errorf("missed: %+v", suite.Missed)
			}
		})
	}
}

func TestChoiceFitsTheResult(t *testing.T) {
	const confirmed = `{prompt: Booked with no error, to: confirmed}`
	for exits, afterFailure := range map[string]string{
		`edges: [` + confirmed + `, {prompt: Booking failed, to: sorry}]`:                    "sorry",
		`edges: [` + confirmed + `, {prompt: Booking failed, to: sorry}], else: other`:       "sorry",
		`edges: [` + confirmed + `, {prompt: The slot is not free, to: sorry}]`:              "sorry",
		`edges: [` + confirmed + `, {prompt: The slot is not free, to: sorry}], else: other`: "other",
		`edges: [{prompt: In any case, to: other}]`:                                          "other",
		`edges: [` + confirmed + `]`:                                                         "book",
		`next: sort`:                                                                         "sorry",
	} {
		f := parse(t, `
tools: [{name: book, url: "https://example.com/book"}]
nodes:
  - {id: book, type: function, tool_id: book, `+exits+`}
  - {id: sort, type: branch, edges: [`+confirmed+`, {prompt: There was an error, to: sorry}]}
  - {id: confirmed, type: end}
  - {id: sorry, type: end}
  - {id: other, type: end}
`)
		var ends []string
		for _, test := range generate(t, f).Tests {
			if result := play(t, f, test); slices.Contains(Milestones(result.Events), "book") {
				ends = append(ends, result.Session.Node())
			}
		}
		if !slices.Equal(ends, []string{afterFailure}) {
			t.Errorf("%s: failed bookings end at %q, want %q", exits, ends, afterFailure)
		}
	}
}

func TestArgumentsFitTheirSchema(t *testing.T) {
	f := parse(t, `
tools:
  - name: book
    url: https://example.com/book
    parameters:
      type: object
      required: [day, guests, source]
      properties: {day: {type: string, format: date}, guests: {type: integer, minimum: 2}, source: {const: phone}}
nodes:
  - {id: book, type: function, tool_id: book, next: talk, on_error: talk}
  - {id: talk, type: subagent, prompt: Book again., tool_ids: [book], edges: [{prompt: Done, to: bye}]}
  - {id: bye, type: end}
`)
	calledAt := map[string]bool{}
	for _, test := range generate(t, f).Tests {
		for _, event := range play(t, f, test).Events {
			if event.Kind != interpreter.EventToolCall {
				continue
			}
			calledAt[event.Node] = true
			if want := `{"day":"2030-01-15","guests":2,"source":"phone"}`; event.Text != want {
				t.Errorf("%s: got %s, want %s", test.Name, event.Text, want)
			}
		}
	}
	if len(calledAt) != 2 {
		t.Errorf("called at %v", calledAt)
	}
}
