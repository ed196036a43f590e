package sim

import (
	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/eval"
	"github.com/callflow/callflow/interpreter"
)

// A Call is what happened, with its secrets masked.
type Call struct {
	Transcript []interpreter.Entry
	// Path holds the ids of the nodes, in order.
	Path      []string
	Variables map[string]string
	// Ended is why the call ended, or "" if it had not.
	Ended string
}

// callOf takes nil for the session of a call that never started.
func callOf(f *flow.Flow, session *interpreter.Session, events []interpreter.Event) Call {
	if session == nil {
		return Call{}
	}
	return Call(eval.CallOf(f, session, events))
}
