// Package scenario reads, plays and writes scripted calls. A scenario stands in
// for the caller, the model and the tools; the walk itself is the interpreter's.
package scenario

import (
	"path/filepath"
	"time"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// Suffix ends the name of a scenario's file.
const Suffix = ".scenario.yaml"

// DefaultNow is when a call starts unless its scenario says otherwise.
var DefaultNow = time.Date(2026, time.January, 5, 9, 0, 0, 0, time.UTC)

const (
	formatVersion = 1
	defaultCallID = "call_test"
	// The values of go that name no node.
	goNone = "(none)"
	goBack = "(back)"
)

// A Scenario scripts one call.
type Scenario struct {
	// File is the name that problems carry.
	File string
	// Flow is the flow's path, relative to File.
	Flow        string
	Description string
	Call        interpreter.Options
	// Now is zero for DefaultNow.
	Now   time.Time
	Tools []Mocks
	// MockHint says how to add a mock, if the file is not in callflow's own format.
	MockHint string
	// Start holds the answers needed before the caller speaks.
	Start  Turn
	Turns  []Turn
	Expect Expect
	// Unmet are claims that the call is known to break. They are written as comments.
	Unmet []Claim

	flowPos, startNodePos document.Pos
}

// FlowPath returns where the flow is.
func (s *Scenario) FlowPath() string {
	path := filepath.FromSlash(s.Flow)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(s.File), path)
}

// Mocks are the results of one tool, in the order of its calls.
type Mocks struct {
	Name  string
	Pos   document.Pos
	Calls []Mock
}

// A Mock is the outcome of one tool call.
type Mock struct {
	Pos document.Pos
	// Args, if set, must be sent, and are what a model fills in.
	Args   *document.Node
	Result nodes.ToolResult
	// Delay is how many more turns begin before the result arrives.
	Delay int

	// Repeats and When are for evals, whose calls are not known ahead. A mock that repeats
	// is never used up. One with When serves only the calls that have these arguments.
	Repeats bool
	When    *document.Node
}

// A Turn is what happens to the call from outside, and how the model answers it.
type Turn struct {
	Pos document.Pos
	// After is the time that passes first.
	After time.Duration
	// Inputs holds new variables, then an interruption, then what the caller does; each is optional.
	Inputs []interpreter.Input
	// Extract serves every extraction that has no step of its own.
	Extract *document.Node
	Steps   []Step
}

// A Step is one answer of the model.
type Step struct {
	Pos     document.Pos
	Go      string
	Calls   []string
	Args    *document.Node
	Extract *document.Node
	Reply   *string
	// Fail makes the request fail; Pending leaves it unanswered in this turn.
	Fail    string
	Pending bool
	// forNode marks a turn's own reply, which passes over the filler of a tool.
	forNode bool
}

func (s *Step) chooses() bool { return s.Go != "" || len(s.Calls) > 0 }

// Expect is how the call must stand after the last turn, and what it must have done.
type Expect struct {
	Node, Ended *document.Node
	// Variables has null for one that must be unset.
	Variables *document.Node
	Claims    []Claim
}
