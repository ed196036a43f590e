package latency

import (
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/analysis"
)

func check(t *testing.T, source string) Report {
	t.Helper()
	f, err := flow.Parse("flow.yaml", []byte(source))
	testkit.Must(t, err)
	report, err := Check(t.Context(), f, analysis.Options{})
	testkit.Must(t, err)
	return report
}

func TestAReminderIsNoWait(t *testing.T) {
	report := check(t, "nodes: [{id: ask, say: Well?, on_silence: bye}, {id: bye, type: end, say: Bye.}]")
	testkit.Equal(t, report.Mean, 0.0)
}

func TestChoicesFromAToolHaveTheirOwnRemedy(t *testing.T) {
	report := check(t, `
tools: [{name: find, url: "https://x.test", response_variables: {times: "times[]"}}]
nodes:
  - {id: ask, say: When?, edges: [{prompt: Gave a time, to: find}]}
  - {id: find, type: function, tool_id: find, next: pick}
  - {id: pick, type: extract_dynamic_variables, variables: [{name: time, choices: "{{times}}"}, {name: day}], next: bye}
  - {id: bye, type: end, say: Bye.}`)
	testkit.Equal(t, report.Slowest[0].RoundTrips[1].Remedy, "get the list of choices in an earlier turn")
}
