package coverage

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/label"
)

// A Report is the coverage of a set, in the shape that `test --json` prints.
// The totals count all that is not proved unreachable.
type Report struct {
	Edges        int   `json:"edges"`
	Covered      int   `json:"covered"`
	Missing      []Gap `json:"missing"`
	Unreachable  []Gap `json:"unreachable"`
	Nodes        Tally `json:"nodes"`
	ToolFailures Tally `json:"tool_failures"`
	// OverBudget says that a longer search might prove some of what is missing unreachable.
	OverBudget bool `json:"over_budget,omitempty"`
	// Unloaded counts the scenarios whose flow does not load, and so is not in the totals.
	Unloaded int `json:"unloaded,omitempty"`
}

// A Tally is the coverage of one kind of thing.
type Tally struct {
	Total   int   `json:"total"`
	Covered int   `json:"covered"`
	Missing []Gap `json:"missing"`
	// Unreachable is left out of Total.
	Unreachable []Gap `json:"unreachable"`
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

func newReport() Report {
	empty := Tally{Missing: []Gap{}, Unreachable: []Gap{}}
	return Report{Missing: []Gap{}, Unreachable: []Gap{}, Nodes: empty, ToolFailures: empty}
}

// Report adds up the flows, in the order that they joined the set.
func (s *Set) Report(ctx context.Context, options analysis.Options) (Report, error) {
	report := newReport()
	report.Unloaded = s.unloaded
	for _, counts := range s.flows {
		if _, err := s.Of(ctx, counts.Flow, options); err != nil {
			return Report{}, err
		}
		report.add(counts.Flow, counts.Reach, counts.covers)
	}
	return report, nil
}

// Report returns the coverage of one flow, for counts that came from [Set.Of].
func (c *Counts) Report() Report {
	report := newReport()
	report.add(c.Flow, c.Reach, c.covers)
	return report
}

// OfSuite returns the coverage of the scenarios that were generated from a flow.
func OfSuite(f *flow.Flow, suite *analysis.Suite) Report {
	report, covered := newReport(), suite.Covered.Set()
	report.add(f, suite.Reach, func(part analysis.Part) bool { return covered[part] })
	return report
}

func (r *Report) add(f *flow.Flow, reach analysis.Reach, covers func(analysis.Part) bool) {
	covered, missing := reach.Split(covers)
	r.Edges += len(reach.Edges)
	r.Covered += len(covered.Edges)
	r.Nodes.Total += len(reach.Nodes)
	r.Nodes.Covered += len(covered.Nodes)
	r.ToolFailures.Total += len(reach.Failures)
	r.ToolFailures.Covered += len(covered.Failures)
	listGaps(f, missing, &r.Nodes.Missing, &r.Missing, &r.ToolFailures.Missing)
	listGaps(f, reach.Unreachable, &r.Nodes.Unreachable, &r.Unreachable, &r.ToolFailures.Unreachable)
	r.OverBudget = r.OverBudget || reach.OverBudget && missing.Len() > 0
}

// listGaps appends each part to the list for its kind.
func listGaps(f *flow.Flow, parts analysis.Parts, nodes, edges, failures *[]Gap) {
	g, labels := graph.Of(f), label.For(f)
	for _, node := range parts.Nodes {
		*nodes = append(*nodes, gapAt(node, nil, "node "+labels.Named(node)))
	}
	for _, edge := range parts.Edges {
		*edges = append(*edges, edgeGap(g, labels, edge))
	}
	for _, failure := range parts.Failures {
		node := g.ByID[failure.Node]
		gap := gapAt(node, nil, "failure of "+golden.Text(failure.Tool)+" at "+labels.Named(node))
		gap.Tool = failure.Tool
		*failures = append(*failures, gap)
	}
}

func gapAt(node *graph.Node, source *document.Node, name string) Gap {
	return Gap{Name: name, File: node.File, Line: cmp.Or(source, node.Source, document.Object()).Pos.Line, Node: node.ID}
}

func edgeGap(g *graph.Graph, labels label.Labels, edge *graph.Edge) Gap {
	from := "(any node)"
	to := "(back)"
	owner := edge.Target
	if edge.Target != nil {
		to = labels.Named(edge.Target)
	}
	if edge.Kind != graph.EdgeGlobal {
		owner = g.ByID[edge.From]
		from = labels.Named(owner)
	}
	gap := gapAt(owner, edge.Source, fmt.Sprintf("edge %s -> %s (%s)", from, to, labels.Edge(edge)))
	gap.Node = edge.From
	gap.Kind = edge.Kind
	gap.Edge = edge.ID
	gap.To = edge.To
	return gap
}

// Percent returns the share of edges covered. It is rounded down to a tenth, so
// that 100 means all of them. An unloaded scenario counts as one edge that is not.
func (r Report) Percent() float64 {
	edges := r.Edges + r.Unloaded
	if edges == 0 {
		return 100
	}
	return math.Floor(float64(1000*r.Covered)/float64(edges)) / 10
}

// IsFull reports whether no node, edge or tool failure is missing.
func (r Report) IsFull() bool {
	return len(r.Missing)+len(r.Nodes.Missing)+len(r.ToolFailures.Missing) == 0
}

// String returns a line for each gap, and then the totals.
func (r Report) String() string {
	var text strings.Builder
	for _, gaps := range [][]Gap{r.Nodes.Missing, r.Missing, r.ToolFailures.Missing} {
		for _, gap := range gaps {
			fmt.Fprintf(&text, "%s:%d: not covered: %s\n", gap.File, gap.Line, gap.Name)
		}
	}
	return text.String() + r.Totals()
}

// Totals returns a line for what is covered, and then the [Report.Caveats].
func (r Report) Totals() string {
	return fmt.Sprintf("coverage: %d of %d edges (%g%%), %d of %d nodes, %d of %d tool failures\n",
		r.Covered, r.Edges, r.Percent(), r.Nodes.Covered, r.Nodes.Total, r.ToolFailures.Covered, r.ToolFailures.Total) + r.Caveats()
}

// Caveats returns a line for what the totals leave out, and one for a search that did not finish. Often there are none.
func (r Report) Caveats() (lines string) {
	var shares []string
	share := func(things string, unreachable []Gap, counted int) {
		if len(unreachable) > 0 {
			shares = append(shares, fmt.Sprintf("%d of %d %s", len(unreachable), len(unreachable)+counted, things))
		}
	}
	share("edges", r.Unreachable, r.Edges)
	share("nodes", r.Nodes.Unreachable, r.Nodes.Total)
	share("tool failures", r.ToolFailures.Unreachable, r.ToolFailures.Total)
	if shares != nil {
		lines = "proved unreachable, and not counted: " + strings.Join(shares, ", ") + "\n"
	}
	if r.Unloaded > 0 {
		lines += fmt.Sprintf("the totals lack the flow of %s, since it does not load\n", label.Count(r.Unloaded, "scenario"))
	}
	if r.OverBudget {
		lines += "the search ran out of budget, and what it left undecided counts as not covered; raise --budget\n"
	}
	return lines
}
