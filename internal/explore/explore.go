// Package explore lets the analysis search a flow's calls on the interpreter itself.
package explore

import (
	"github.com/callflow/callflow/internal/explore/hook"
	"github.com/callflow/callflow/internal/globals"
	"github.com/callflow/callflow/internal/graph"
	"github.com/callflow/callflow/interpreter"
)

// The moves are in interpreter/explore.go.
var prober = hook.Prober.(interface {
	New(g *graph.Graph) *interpreter.Session
	Status(s *interpreter.Session) hook.Status
	Next(s *interpreter.Session, exact bool, in interpreter.Input, scope globals.Scope) ([]*interpreter.Session, []interpreter.Event, bool)
})

// A Probe is a session that moves one phase at a time and keeps only what steers
// the walk, so that a flow has few of them. A probe never changes.
type Probe struct {
	*interpreter.Session
	// exact keeps cool-downs and the whole way back through nested global nodes.
	exact bool
}

// NewProbe returns a probe that waits for [interpreter.InputStart].
func NewProbe(g *graph.Graph, exact bool) Probe { return Probe{prober.New(g), exact} }

// Status says what the probe can do next.
func (p Probe) Status() hook.Status { return prober.Status(p.Session) }

// Next takes an input, or runs one phase if it has no kind. Every variable is
// read from scope. Where the outcome depends on a forgotten way back, it
// returns all that are possible, and sure is false.
func (p Probe) Next(in interpreter.Input, scope globals.Scope) (next []Probe, events []interpreter.Event, sure bool) {
	sessions, events, sure := prober.Next(p.Session, p.exact, in, scope)
	for _, session := range sessions {
		next = append(next, Probe{session, p.exact})
	}
	return next, events, sure
}
