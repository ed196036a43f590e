package search

import (
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/probe"
	"github.com/callflow/callflow/interpreter"
)

// The moves are in interpreter/probe.go.
var sessionMoves = probe.Moves.(interface {
	New(g *graph.Graph) *interpreter.Session
	Status(s *interpreter.Session) probe.Status
	Next(s *interpreter.Session, exact bool, in interpreter.Input, scope condition.Scope) ([]*interpreter.Session, []interpreter.Event, bool)
})

// A prober is a session that moves one phase at a time and keeps only what steers
// the walk, so that a flow has few of them. A prober never changes.
type prober struct {
	*interpreter.Session
	// exact keeps cool-downs and the whole way back through nested global nodes.
	exact bool
}

// newProber returns one that waits for [interpreter.InputStart].
func newProber(g *graph.Graph, exact bool) prober { return prober{sessionMoves.New(g), exact} }

func (p prober) status() probe.Status { return sessionMoves.Status(p.Session) }

// next takes an input, or runs one phase if it has no kind. Every variable is
// read from scope. Where the outcome depends on a forgotten way back, it
// returns all that are possible, and sure is false.
func (p prober) next(in interpreter.Input, scope condition.Scope) (next []prober, events []interpreter.Event, sure bool) {
	sessions, events, sure := sessionMoves.Next(p.Session, p.exact, in, scope)
	for _, session := range sessions {
		next = append(next, prober{session, p.exact})
	}
	return next, events, sure
}
