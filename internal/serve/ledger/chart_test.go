package ledger

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/calls"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

// The interpreter's scenarios take every kind of edge. On a call's own flow, the key of each is the right answer.
func TestACallIsChartedOnTheEdgesThatItTook(t *testing.T) {
	paths, err := scenario.Find("../../../interpreter/testdata/goldens")
	testkit.Must(t, err)
	var suite scenario.Suite
	parser, kinds := record.NewParser(), map[string]bool{}
	for _, path := range paths {
		outcome := suite.Verify(t.Context(), path, scenario.Options{}, false)
		testkit.Must(t, outcome.Err)
		var text bytes.Buffer
		testkit.Must(t, record.Write(&text, outcome.Flow, outcome.Result.Options, outcome.Result.Inputs))
		recorded, err := parser.Parse(text.Bytes())
		testkit.Must(t, err)

		want, events := map[string]bool{}, recorded.Events()
		for _, entry := range recorded.Transcript() {
			if event := events[entry.Event]; event.Kind == interpreter.EventEntered && !(fact{edgeKind: event.Edge.Kind}).undrawn() {
				want[event.Edge.Key] = true
				kinds[event.Edge.Kind] = true
			}
		}
		chart := ChartOf([]*Digest{digestOf(&Call{Kept: calls.Kept{Record: recorded}}, FromFolder)}, graph.Of(outcome.Flow))
		var got []string
		for _, figure := range chart.Figures {
			if figure.Kind == Traffic {
				got = append(got, figure.At)
			}
		}
		if keys := slices.Sorted(maps.Keys(want)); !slices.Equal(got, keys) || chart.Elsewhere > 0 {
			t.Errorf("%s is on %q, with %d elsewhere; want %q", path, got, chart.Elsewhere, keys)
		}
	}
	for _, kind := range []string{graph.EdgePrompt, graph.EdgeGlobal, graph.EdgeBack, graph.EdgeError} {
		if !kinds[kind] {
			t.Errorf("no scenario takes an edge of the kind %s", kind)
		}
	}
}
