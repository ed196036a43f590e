package coverage

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/label"
)

// A Report is the coverage of a set, in the shape that `test --json` prints.
// All of it counts only what a call can reach.
type Report struct {
	Edges        int   `json:"edges"`
	Covered      int   `json:"covered"`
	Missing      []Gap `json:"missing"`
	Nodes        Tally `json:"nodes"`
	ToolFailures Tally `json:"tool_failures"`
}

// A Tally is the coverage of one kind of thing.
type Tally struct {
	Total   int   `json:"total"`
	Covered int   `json:"covered"`
	Missing []Gap `json:"missing"`
}

// A Gap is a node, an edge or a tool failure that no call went through.
type Gap struct {
	// Name says what it is, for people.
	Name string `json:"name"`
	File string `json:"file"`
	Line int    `json:"line"`
	// Node is the node itself, the one that runs the tool, or the one that the
	// edge leaves, which the way into a global node lacks.
	Node string `json:"node,omitempty"`
	Kind string `json:"kind,omitempty"`
	Edge string `json:"edge,omitempty"`
	To   string `json:"to,omitempty"`
	Tool string `json:"tool,omitempty"`
}

// Report adds up the flows, in the order that they joined the set.
func (s *Set) Report(ctx context.Context, options analysis.Options) (Report, error) {
	edges := Tally{Missing: []Gap{}}
	nodes := Tally{Missing: []Gap{}}
	failures := Tally{Missing: []Gap{}}
	for _, counts := range s.flows {
		reach, err := analysis.Reachable(ctx, counts.Flow, options)
		if err != nil {
			return Report{}, err
		}
		g, labels := graph.Of(counts.Flow), label.For(counts.Flow)
		for _, node := range reach.Nodes {
			nodes.count(counts.Nodes[node.ID], func() Gap { return gapAt(node, nil, "node "+nodeName(labels, node)) })
		}
		for _, edge := range reach.Edges {
			edges.count(counts.Edges[edge.Key], func() Gap { return edgeGap(g, labels, edge) })
		}
		for _, failure := range reach.Failures {
			failures.count(counts.Failures[failure], func() Gap {
				node := g.ByID[failure.Node]
				gap := gapAt(node, nil, "failure of "+golden.Text(failure.Tool)+" at "+nodeName(labels, node))
				gap.Tool = failure.Tool
				return gap
			})
		}
	}
	return Report{edges.Total, edges.Covered, edges.Missing, nodes, failures}, nil
}

func (t *Tally) count(times int, gap func() Gap) {
	t.Total++
	if times > 0 {
		t.Covered++
	} else {
		t.Missing = append(t.Missing, gap())
	}
}

func gapAt(node *graph.Node, source *document.Node, name string) Gap {
	return Gap{Name: name, File: node.File, Line: cmp.Or(source, node.Source, document.Object()).Pos.Line, Node: node.ID}
}

func nodeName(labels label.Labels, node *graph.Node) string {
	if node.Name == node.ID {
		return golden.Text(node.ID)
	}
	return fmt.Sprintf("%s %q", golden.Text(node.ID), labels.Short(node.Name))
}

func edgeGap(g *graph.Graph, labels label.Labels, edge *graph.Edge) Gap {
	from := "(any node)"
	to := "(back)"
	owner := edge.Target
	if edge.Target != nil {
		to = nodeName(labels, edge.Target)
	}
	if edge.Kind != graph.EdgeGlobal {
		owner = g.ByID[edge.From]
		from = nodeName(labels, owner)
	}
	gap := gapAt(owner, edge.Source, fmt.Sprintf("edge %s -> %s (%s)", from, to, labels.Edge(edge)))
	gap.Node = edge.From
	gap.Kind = edge.Kind
	gap.Edge = edge.ID
	gap.To = edge.To
	return gap
}

// Percent returns the share of edges covered. It is rounded down to a tenth, so
// that 100 means all of them.
func (r Report) Percent() float64 {
	if r.Edges == 0 {
		return 100
	}
	return math.Floor(float64(1000*r.Covered)/float64(r.Edges)) / 10
}

// String returns a line for each gap, and then the totals.
func (r Report) String() string {
	var text strings.Builder
	for _, gaps := range [][]Gap{r.Nodes.Missing, r.Missing, r.ToolFailures.Missing} {
		for _, gap := range gaps {
			fmt.Fprintf(&text, "%s:%d: not covered: %s\n", gap.File, gap.Line, gap.Name)
		}
	}
	fmt.Fprintf(&text, "coverage: %d of %d edges (%g%%), %d of %d nodes, %d of %d tool failures\n",
		r.Covered, r.Edges, r.Percent(), r.Nodes.Covered, r.Nodes.Total, r.ToolFailures.Covered, r.ToolFailures.Total)
	return text.String()
}
