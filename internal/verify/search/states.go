package search

import (
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/probe"
	"github.com/callflow/callflow/interpreter"
)

// A State is where a call stands, apart from its variables.
type State struct {
	Node *graph.Node
	// Listening says that the call waits for the caller.
	Listening, Ended bool

	place
	in *stateGraph
	// The steps on from here are nil until they are asked for.
	ordinary, every []*Step
}

// A place is a snapshot and, inside a global node, the node to go back to. The
// interpreter is stepped once for all the places that share a snapshot.
type place struct {
	snapshot *snapshot
	caller   *graph.Node
	// assignments counts those that the node has yet to make on entry.
	assignments int
}

// A Step is one input, or one phase of the interpreter. It takes at most one
// edge, and does that last.
type Step struct {
	From, To *State
	Edge     *graph.Edge
	// Tool gave its result here, at the node At.
	Tool   *graph.Tool
	At     *graph.Node
	Failed bool
	Spoke  bool
	// Assigns names the variable that the step gives a node's set or compute.
	Assigns string
	// Turn says that the caller spoke, and Chosen that the model picked a function.
	Turn, Chosen bool
	// odd marks what a scenario cannot script, such as a model's failure.
	odd bool
	// Guards are the conditions that were tried, in order.
	Guards []Guard

	move    *move
	changes []*change
}

// A snapshot is a session of the outline.
type snapshot struct {
	probe.Status
	session  *interpreter.Session
	node     *graph.Node
	junction *junction

	orderly, odd []transition
}

// A transition is a step between snapshots, which has no From and To yet.
type transition struct {
	Step
	to *snapshot
	// returns says that it leads to the caller, whatever node to is at.
	returns bool
}

// A stateGraph holds the states that have been found so far.
type stateGraph struct {
	*Space
	prober prober
	// keepsAll says that cool-downs and the ways back from global nodes are in the snapshots.
	keepsAll bool
	start    *State

	snapshots map[string]*snapshot
	junctions map[junction]*snapshot
	states    map[place]*State
	returned  map[place]*snapshot
}

func newStateGraph(s *Space, keepsAll bool) *stateGraph {
	g := &stateGraph{
		Space: s, prober: newProber(s.outline.graph, keepsAll), keepsAll: keepsAll,
		snapshots: map[string]*snapshot{}, junctions: map[junction]*snapshot{}, states: map[place]*State{}, returned: map[place]*snapshot{},
	}
	first := &snapshot{session: g.prober.Start(), node: s.graph.Start.Target}
	g.start = g.stateAt(place{snapshot: first})
	return g
}

func (g *stateGraph) snapshotOf(session *interpreter.Session) *snapshot {
	key, _ := session.Save() // it holds nothing that JSON cannot
	found := g.snapshots[string(key)]
	if found == nil {
		found = &snapshot{Status: g.prober.Status(session), session: session, node: g.graph.ByID[session.Node()]}
		g.snapshots[string(key)] = found
	}
	return found
}

func (g *stateGraph) stateAt(at place) *State {
	state := g.states[at]
	if state == nil {
		state = &State{Node: at.snapshot.node, Listening: at.snapshot.Listening && at.assignments == 0, Ended: at.snapshot.session.Ended() != "", place: at, in: g}
		g.states[at] = state
	}
	return state
}

// ordinarySteps are those that a scenario can script.
func (state *State) ordinarySteps() []*Step {
	if state.ordinary == nil && state.assignments > 0 {
		state.ordinary = state.computedSteps(false)
	} else if state.ordinary == nil {
		state.ordinary = state.stepsOf([]*Step{}, state.in.orderlyFrom(state.snapshot), false)
	}
	return state.ordinary
}

// everyStep returns steps that between them allow for every call.
func (state *State) everyStep() []*Step {
	if state.every == nil && state.assignments > 0 {
		state.every = state.computedSteps(true)
	}
	if state.every != nil {
		return state.every
	}
	from := state.snapshot
	steps := []*Step{}
	// A result that is still to come would double the states of all that follows, so only an example keeps it.
	if !from.Background || from.Moving {
		steps = append(steps, state.ordinarySteps()...)
		steps = state.stepsOf(steps, state.in.orderlyFrom(from), true)
	}
	if from.odd == nil {
		from.odd = state.in.oddTransitions(from)
	}
	state.every = state.stepsOf(steps, from.odd, true)
	return state.every
}

func (g *stateGraph) orderlyFrom(from *snapshot) []transition {
	if from.orderly == nil {
		from.orderly = g.orderlyTransitions(from)
	}
	return from.orderly
}

// stepsOf adds a step for each transition that is odd, or for each that is not.
func (state *State) stepsOf(steps []*Step, transitions []transition, odd bool) []*Step {
	g := state.in
	for i := range transitions {
		t := &transitions[i]
		if t.odd != odd {
			continue
		}
		step := &t.Step
		if g.inGlobal(state.snapshot) { // other places have this snapshot too
			step = new(t.Step)
			g.built++
		}
		step.From = state
		to := g.placeAfter(state, t)
		if t.Edge != nil && graph.Enters(t.Edge.Kind) {
			to.assignments = len(to.snapshot.node.Assignments)
		}
		step.To = g.stateAt(to)
		steps = append(steps, step)
	}
	return steps
}
