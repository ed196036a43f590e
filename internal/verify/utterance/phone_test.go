package utterance_test

import (
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/coverage"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/internal/verify/utterance"
)

func TestAPhoneFlowGetsWordsAndKeepsItsCoverage(t *testing.T) {
	f := parse(t, `
nodes:
  - {id: hello, say: Well?, edges: [{prompt: Wants to pay, to: ask}], on_voicemail: bye}
  - {id: ask, say: Your card?, compute: {tries: (tries ?? 0) + 1}, collect: {into: card, secret: true}, edges: [{when: exists(card), to: sort}], on_silence: bye}
  - {id: sort, type: branch, edges: [{prompt: Keyed in haste, to: bye}], else: warn}
  - {id: warn, say: Say stop., wait_until_heard: true, next: bye, edges: [{prompt: Says stop, to: stopped}]}
  - {id: stopped, type: end}
  - {id: bye, type: end}`)
	model := &chatterer{}
	suite, summary, err := rewrite(t, f, t.TempDir(), model)
	testkit.Must(t, err)
	testkit.Equal(t, summary.Problems, []utterance.Problem{})
	testkit.Equal(t, summary.Worded, summary.Turns)
	testkit.Contains(t, textOf(suite), "dtmf:", "silence:", "voicemail")
	// What the model makes of keys is no matter for the words before them.
	testkit.Equal(t, strings.Contains(strings.Join(model.told, ""), "Keyed in haste"), false)

	var covered coverage.Set
	for _, test := range suite.Tests {
		script, err := scenario.Parse(test.Name, test.Scenario)
		testkit.Must(t, err)
		played := scenario.Play(t.Context(), f, script, scenario.Options{})
		testkit.Must(t, played.Err())
		covered.Add(f, played.Events)
	}
	counts, err := covered.Of(t.Context(), f, analysis.Options{})
	testkit.Must(t, err)
	for _, edge := range analysis.PartsOf(f).Edges {
		if counts.Edges[edge.Key] == 0 {
			t.Errorf("no scenario takes %s", edge.Key)
		}
	}
}
