// Package probe passes the interpreter's probing moves to the search, so that
// they stay out of the public API.
package probe

// Moves is set as package interpreter starts. Package search has its methods.
var Moves any

// Status says what a probe can do next.
type Status struct {
	// Moving: it goes on without an input. Listening: it waits for the caller
	// alone. Asking: it waits for the model.
	Moving, Listening, Asking bool
	// Marked: an interruption can bring a call back to this point.
	Marked bool
	// Deferred: the agent has yet to open the call.
	Deferred bool
	// Nested: part of the way back from a global node has been forgotten.
	Nested bool
}
