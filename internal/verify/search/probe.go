package search

import (
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/probe"
	"github.com/callflow/callflow/interpreter"
)

// A prober moves sessions one phase at a time, and keeps only what steers the
// walk, so that a flow has few of them. It is in interpreter/probe.go.
type prober interface {
	// Start returns a session that waits for [interpreter.InputStart].
	Start() *interpreter.Session
	Status(s *interpreter.Session) probe.Status
	// Next takes an input, or runs one phase if it has no kind. Every variable is read from scope.
	Next(s *interpreter.Session, in interpreter.Input, scope condition.Scope) (*interpreter.Session, []interpreter.Event)
	// Relocate puts a session at another node, with a way back from these global nodes. "" stands for any number of them.
	Relocate(s *interpreter.Session, node string, globals ...string) *interpreter.Session
	// WithoutBackground gives up the results that the call does not wait for.
	WithoutBackground(s *interpreter.Session) *interpreter.Session
}

// newProber returns one that, if exact, keeps cool-downs and the whole way back from global nodes.
func newProber(g *graph.Graph, exact bool) prober { return probe.New(g, exact).(prober) }
