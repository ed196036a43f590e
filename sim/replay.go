package sim

import (
	"context"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/replay"
)

// A ReplayResult is one past call as it ran again.
type ReplayResult struct {
	// ID is Retell's id of the call, and empty for a record.
	File, ID string
	// Same says that the flow went the way of the call. If not, one of the next three says why.
	Same       bool
	Divergence *Divergence
	// Unjudged says why one of Retell's logs does not show whether the flow takes its path.
	Unjudged string
	// Err says why the call could not be read.
	Err error
	// Notes say what the replay could not be sure of.
	Notes []string
	Call  Call
}

// A Divergence is the first place where a flow parts from a past call.
type Divergence struct {
	// Turn counts the caller's turns before it, and Node is where both last were.
	Turn int
	Node string
	// Call and Flow say in words what each does next.
	Call, Flow string
	// For one of Retell's logs: the node's name, if that is not its id, and the cause.
	Name, Why string
}

// Replay runs the records and Retell's logs in a file, or below a folder, on f, as callflow
// replay does. With nil for f, a record runs on the flow that it holds. A path that cannot
// be read gives a result with an Err. The error is for a context that has ended.
func Replay(ctx context.Context, path string, f *flow.Flow) (results []ReplayResult, err error) {
	for past := range replay.Path(ctx, path, f) {
		if ctx.Err() != nil {
			break
		}
		result := ReplayResult{
			File: past.File, ID: past.ID, Same: past.Same(), Unjudged: past.Unjudged, Err: past.Err, Notes: past.Notes,
			Call: callOf(past.Flow, past.Session, past.Events),
		}
		if past.Variables != nil {
			result.Call.Variables = past.Variables // masked as the call masked them
		}
		if d := past.Divergence; d != nil {
			result.Divergence = &Divergence{Turn: d.Turn, Node: d.Node, Call: d.Call, Flow: d.Flow, Name: d.Name, Why: d.Why}
		}
		results = append(results, result)
	}
	return results, context.Cause(ctx)
}
