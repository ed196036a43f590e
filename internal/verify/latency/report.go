package latency

import (
	"cmp"
	"context"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/label"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// mostListed is how many slow turns a report has.
const mostListed = 5

// A Report says how many requests to the model come before the agent's first word.
type Report struct {
	File  string  `json:"file"`
	Turns int     `json:"turns"`
	Mean  float64 `json:"mean_round_trips"`
	// Slowest are the turns with the most round trips, of those with more than one.
	Slowest []SlowTurn `json:"slowest"`
}

// A SlowTurn is the nodes that a turn passes up to its first word, and the requests on the way.
type SlowTurn struct {
	Path       []string    `json:"path"`
	RoundTrips []RoundTrip `json:"round_trips"`
}

// A RoundTrip is one request, and what would spare the caller it. The first of a turn has no remedy.
type RoundTrip struct {
	Node    string        `json:"node"`
	Line    int           `json:"line"`
	Purpose nodes.Purpose `json:"purpose"`
	Remedy  string        `json:"remedy,omitempty"`
}

// Check counts each turn's round trips as a live call would make them, without looking ahead.
func Check(ctx context.Context, f *flow.Flow, options analysis.Options) (Report, error) {
	g := graph.Of(f)
	turns, err := Turns(ctx, f, options)
	if err != nil {
		return Report{}, err
	}
	report := Report{File: g.File, Turns: len(turns), Slowest: []SlowTurn{}}
	for _, turn := range turns {
		measure, err := turn.Play(ctx, Setting{})
		if err != nil {
			return Report{}, err
		}
		report.Mean += float64(measure.Waited) / float64(len(turns))
		slow := describe(f, turn, measure)
		repeated := slices.ContainsFunc(report.Slowest, func(other SlowTurn) bool { return slices.Equal(other.RoundTrips, slow.RoundTrips) })
		if measure.Waited > 1 && !repeated {
			report.Slowest = append(report.Slowest, slow)
		}
	}
	slices.SortStableFunc(report.Slowest, func(a, b SlowTurn) int { return cmp.Compare(len(b.RoundTrips), len(a.RoundTrips)) })
	report.Slowest = report.Slowest[:min(len(report.Slowest), mostListed)]
	return report, nil
}

func describe(f *flow.Flow, turn *Turn, measure Measure) (slow SlowTurn) {
	g, labels := graph.Of(f), label.For(f)
	name := func(id string) string { return labels.Short(g.ByID[id].Name) }
	if turn.input.Kind != interpreter.InputStart {
		slow.Path = []string{name(turn.before.Node())}
	}
	for _, event := range measure.Events {
		if event.Edge != nil {
			slow.Path = append(slow.Path, name(event.Node))
		}
	}
	for i, request := range measure.Requests[:measure.Waited] {
		node := g.ByID[request.Node]
		trip := RoundTrip{Node: name(node.ID), Line: node.Source.Pos.Line, Purpose: request.Purpose}
		if i > 0 {
			trip.Remedy = remedy(node, request)
		}
		slow.RoundTrips = append(slow.RoundTrips, trip)
	}
	return slow
}

func hasChoicesFromList(variable graph.Variable) bool { return variable.ChoicesFrom != nil }

func remedy(node *graph.Node, request *nodes.ModelRequest) string {
	runsTool := node.Action != nil && node.Action.CanFail()
	last := request.Messages[len(request.Messages)-1]
	switch purpose := request.Purpose; {
	case purpose == nodes.PurposeChoose && runsTool:
		return "route on a response variable in place of prompt edges, or give the node a say line to cover the wait"
	case purpose == nodes.PurposeChoose && node.Action != nil:
		return "route on the extracted values in place of prompt edges"
	case purpose == nodes.PurposeChoose:
		return "move these prompt edges to the node before, or use conditions"
	case purpose == nodes.PurposeExtract && slices.ContainsFunc(node.Action.Variables, hasChoicesFromList):
		return "get the list of choices in an earlier turn"
	case purpose == nodes.PurposeExtract:
		return "extract these values before the turn's first tool or choice"
	case purpose == nodes.PurposeArguments:
		return "fix its arguments with templates, or give the node a say line"
	case purpose == nodes.PurposeAnnounce:
		return "make its line a fixed sentence, or use --lookahead"
	case last.Role == "tool":
		return "have the tool say a fixed sentence as it starts"
	default:
		return "open the node with a fixed sentence, or use --lookahead"
	}
}
