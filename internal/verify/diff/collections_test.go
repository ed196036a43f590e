package diff

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/scenario"
)

// These are edits of a real debt collector's flow that no scenario notices.

func collections(t *testing.T) sample {
	samples := samplesOf(t, corpus+"/24-collections.json")
	if len(samples) == 0 {
		testkit.Missing(t, "corpus")
	}
	return samples[0]
}

func itemWith(list *document.Node, key, value string) *document.Node {
	for _, item := range list.Items {
		if item.Get(key).String() == value {
			return item
		}
	}
	return nil
}

func TestTheEditsThatScenariosMiss(t *testing.T) {
	s := collections(t)
	nodes := s.root.Get("nodes")
	notice := itemWith(nodes, "id", "node_deliver_compliance").Get("instruction").Get("text")
	edges := itemWith(nodes, "id", "node_verify_identity").Get("edges")
	confirmed, denied := itemWith(edges, "id", "edge_verify_confirmed"), itemWith(edges, "id", "edge_verify_failed")
	url := itemWith(s.root.Get("tools"), "name", "processLivePayment").Get("url")
	swapped := func(key string) *document.Node {
		mixed := document.ListOf()
		for _, edge := range edges.Items {
			if other := map[*document.Node]*document.Node{confirmed: denied, denied: confirmed}[edge]; other != nil {
				edge = edge.With(key, other.Get(key))
			}
			mixed.Items = append(mixed.Items, edge)
		}
		return mixed
	}
	for name, test := range map[string]struct {
		old, with     *document.Node
		fields, shown []string
	}{
		"the legal notice": {notice, document.Text("Say hi"), []string{"node_deliver_compliance prompt"}, []string{"{+Say hi+}", "debt collector"}},
		"the conditions of identity": {
			edges, swapped("transition_condition"),
			[]string{"node_verify_identity edges[edge_verify_confirmed].prompt", "node_verify_identity edges[edge_verify_failed].prompt"},
			[]string{"(to Deliver Compliance)", "(to Wrong Person)", "EXPLICIT yes"},
		},
		"the destinations of identity": {
			edges, swapped("destination_node_id"),
			[]string{"node_verify_identity edges[edge_verify_confirmed].to", "node_verify_identity edges[edge_verify_failed].to"},
			[]string{`[-node_deliver_compliance "Deliver Compliance"-] {+node_wrong_person`},
		},
		"the payment's URL": {
			url, document.Text("https://other.test/pay"), []string{"node_payment_capture tools[processLivePayment].url"},
			[]string{"[-" + url.Text + "-] {+https://other.test/pay+}"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			after, err := s.with(test.old, test.with)
			testkit.Must(t, err)
			report, err := Compare(t.Context(), s.flow, after, analysis.Options{})
			testkit.Must(t, err)
			var fields []string
			for _, change := range report.Changes {
				fields = append(fields, change.Node+" "+change.Field)
			}
			testkit.Equal(t, fields, test.fields)
			testkit.Contains(t, report.Text(false), test.shown...)
		})
	}
}

func TestNewNamesFailNoGeneratedScenario(t *testing.T) {
	s := collections(t)
	suite, err := analysis.Generate(t.Context(), s.flow, "flow.json", analysis.Options{})
	testkit.Must(t, err)
	folder := testkit.NewFolder(t)
	written, err := suite.Write(t.Context(), folder.Path, "flow.json")
	testkit.Must(t, err)
	renamed := document.ListOf()
	for _, node := range graph.Of(s.flow).Nodes {
		renamed.Items = append(renamed.Items, node.Source.With("name", document.Text("New "+strings.ToUpper(node.Name))))
	}
	folder.Write("flow.json", s.root.With("nodes", renamed).String())
	if len(written.Written) == 0 {
		t.Fatal("no scenario was generated")
	}
	var scenarios scenario.Suite
	for _, path := range written.Written {
		if outcome := scenarios.Verify(t.Context(), path, scenario.Options{}, false); outcome.Err != nil {
			t.Errorf("%s: %v", filepath.Base(path), outcome.Err)
		}
	}
}
