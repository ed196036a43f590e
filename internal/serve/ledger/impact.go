package ledger

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/record"
)

const (
	// recentCalls is how many calls a change is tried on, unless replayTime runs out first.
	recentCalls = 200
	replayTime  = time.Second
	replayBatch = 20
	maxExamples = 3
)

// An Impact is what a change to a flow would have done to recent calls.
type Impact struct {
	Agent string `json:"agent"`
	// Calls were judged, and Changed of them would have gone another way.
	Calls   int `json:"calls"`
	Changed int `json:"changed"`
	// Unjudged calls are not among those: they have no record, or part from the flow as it is before they meet the change.
	Unjudged int `json:"unjudged"`
	// Partings have the commonest first.
	Partings []Parting `json:"partings"`
}

// A Parting is the calls that would have gone another way at one node. Call and Flow are of the newest of them.
type Parting struct {
	Node     string    `json:"node"`
	Name     string    `json:"name"`
	Call     string    `json:"call"`
	Flow     string    `json:"flow"`
	Calls    int       `json:"calls"`
	Examples []Example `json:"examples"`
}

// An Example names a call as [Index.Find] takes it.
type Example struct {
	ID      string `json:"id"`
	Started int64  `json:"started"`
}

// Impact replays the newest calls that are over on a changed flow, with no model, tool or network.
// current is the flow before the change, and nil if there is none that loads.
func (x *Index) Impact(ctx context.Context, current, changed *flow.Flow) (Impact, error) {
	impact := Impact{Agent: x.logs.agent, Partings: []Parting{}}
	view, err := x.Look(ctx)
	if err != nil {
		return impact, err
	}
	var recent []*Digest
	for _, d := range view.Calls {
		if d.Outcome != Live && len(recent) < recentCalls {
			recent = append(recent, d)
		}
	}
	until := time.Now().Add(replayTime)
	for batch := range slices.Chunk(recent, replayBatch) {
		calls, err := x.open(ctx, batch)
		if err != nil {
			return impact, err
		}
		for _, call := range calls {
			impact.add(ctx, call, current, changed)
		}
		if time.Now().After(until) {
			break
		}
	}
	slices.SortStableFunc(impact.Partings, func(a, b Parting) int { return cmp.Compare(b.Calls, a.Calls) })
	return impact, nil
}

func (impact *Impact) add(ctx context.Context, call *Call, current, changed *flow.Flow) {
	after := call.Replay(ctx, changed)
	if after != nil && after.Divergence == nil {
		impact.Calls++
		return
	}
	if after == nil || current != nil && partsNoLater(call.Replay(ctx, current), after) {
		impact.Unjudged++
		return
	}
	impact.Calls++
	impact.Changed++
	d := after.Divergence
	index := slices.IndexFunc(impact.Partings, func(p Parting) bool { return p.Node == d.Node })
	if index < 0 {
		index = len(impact.Partings)
		impact.Partings = append(impact.Partings, Parting{Node: d.Node, Name: nameOf(d.Node, changed), Call: d.Call, Flow: d.Flow})
	}
	parting := &impact.Partings[index]
	parting.Calls++
	if len(parting.Examples) < maxExamples {
		parting.Examples = append(parting.Examples, Example{call.ID, call.Started.UnixMilli()})
	}
}

func nameOf(id string, f *flow.Flow) string {
	if node := graph.Of(f).ByID[id]; node != nil {
		return node.Name
	}
	return id
}

// partsNoLater reports whether the flow as it is has left the call already where the changed one does.
func partsNoLater(before, after *record.Result) bool {
	if before == nil || before.Divergence == nil {
		return false
	}
	return *before.Divergence == *after.Divergence || len(before.Inputs) < len(after.Inputs)
}

// Replay runs the call on a flow. It returns nil if that cannot show whether the flow takes the call's way.
func (c *Call) Replay(ctx context.Context, f *flow.Flow) *record.Result {
	switch {
	case c.Damage != nil:
	case c.Log != nil:
		if result, err := c.Log.Replay(ctx, f); err == nil && result.Unjudged == "" {
			return &result.Result
		}
	case c.Record != nil:
		result, _ := c.Record.ReplayRewording(f) // nil with any error
		return result
	}
	return nil
}
