// Package probe passes the interpreter's probing moves to the search, so that
// they stay out of the public API.
package probe

import "github.com/callflow/callflow/internal/core/graph"

// New is set as package interpreter starts. Package search has the methods of what it returns.
var New func(g *graph.Graph, exact bool) any

// Words stand for any text.
const Words = "."

// Status says what a probe can do next.
type Status struct {
	// Moving: it goes on without an input. Listening: it waits for the caller
	// alone. Asking: it waits for the model.
	Moving, Listening, Asking bool
	// Marked: an interruption can bring a call back to this point.
	Marked bool
	// Deferred: the agent has yet to open the call.
	Deferred bool
	// Background: a tool's result is to come, which the call does not wait for.
	Background bool
	// Depth counts the global nodes that there is a way back from.
	Depth int
}
