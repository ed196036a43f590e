package search

import (
	"slices"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A State is where a call stands, apart from its variables.
type State struct {
	Node *graph.Node
	// Listening says that the call waits for the caller.
	Listening, Ended bool

	probe    prober
	in       *stateGraph
	nested   bool // in a global node that was entered from another
	steps    []*Step
	ordinary int // how many of steps are those of ordinary calls
	expanded int // 1 for the ordinary steps, 2 for all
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
	// Turn says that the caller spoke, and Chosen that the model picked a function.
	Turn, Chosen bool
	// Guards are the conditions that were tried, in order.
	Guards []Guard

	move    move
	changes []*change
}

// A move is the outside world's part in a step.
type move struct {
	input interpreter.Input
	// function is the model's choice, and index its place on the list.
	function *nodes.Function
	index    int
	// odd marks what a scenario cannot script, such as a model's failure.
	odd bool
}

type stateGraph struct {
	start *State
	byKey map[string]*State
	flow  *graph.Graph
}

func newStateGraph(probe prober, g *graph.Graph) *stateGraph {
	states := &stateGraph{byKey: map[string]*State{}, flow: g}
	states.start = &State{Node: g.Start.Target, probe: probe, in: states}
	return states
}

func (g *stateGraph) stateOf(probe prober) *State {
	key, _ := probe.Save() // it holds nothing that JSON cannot
	state := g.byKey[string(key)]
	if state == nil {
		status := probe.status()
		state = &State{Node: g.flow.ByID[probe.Node()], Listening: status.Listening, Ended: probe.Ended() != "", nested: status.Nested, probe: probe, in: g}
		g.byKey[string(key)] = state
	}
	return state
}

// stepsFrom returns the steps of ordinary calls or, for a proof, every step.
func (s *Space) stepsFrom(state *State, proving bool) []*Step {
	if state.expanded == 0 {
		var unusual []*Step
		for _, m := range s.ordinaryMoves(state) {
			for _, step := range s.try(state, m) {
				if step.move.odd || step.To.nested {
					unusual = append(unusual, step)
				} else {
					state.steps = append(state.steps, step)
				}
			}
		}
		state.ordinary = len(state.steps)
		state.steps = append(state.steps, unusual...)
		state.expanded = 1
	}
	if !proving {
		return state.steps[:state.ordinary]
	}
	if state.expanded == 1 && !state.Ended {
		state.steps = append(state.steps, s.oddSteps(state)...)
		state.expanded = 2
	}
	return state.steps
}

var (
	userTurn = interpreter.Input{Kind: interpreter.InputUser, Text: "."}
	aFailure = nodes.ToolResult{IsError: true}
)

func modelSays(text, function, arguments string) interpreter.Input {
	in := interpreter.Input{Kind: interpreter.InputModel, Reply: nodes.ModelReply{Text: text}}
	if function != "" {
		in.Reply.Calls = []nodes.FunctionCall{{Name: function, Arguments: arguments}}
	}
	return in
}

func (s *Space) ordinaryMoves(state *State) []move {
	status := state.probe.status()
	switch {
	case state == state.in.start:
		return []move{{input: interpreter.Input{Kind: interpreter.InputStart}}}
	case state.Ended:
		return nil
	case status.Moving:
		return []move{{}}
	case state.Listening && status.Deferred && s.graph.BeginAfter > 0:
		return []move{{input: userTurn}, {input: interpreter.Input{Kind: interpreter.InputSilence, Duration: s.graph.BeginAfter}}}
	case state.Listening:
		return []move{{input: userTurn}}
	}
	pending := drive.InOrder(state.probe.Pending())[0]
	if pending.Kind == interpreter.EffectCallTool {
		return []move{
			{input: interpreter.Input{Kind: interpreter.InputTool, ID: pending.ID}},
			{input: interpreter.Input{Kind: interpreter.InputTool, ID: pending.ID, Result: aFailure}},
		}
	}
	var moves []move
	if pending.Request.Purpose.Speaks() {
		moves = append(moves, move{input: modelSays(".", "", "")})
	}
	for i, function := range pending.Request.Functions {
		moves = append(moves, move{input: modelSays("", function.Name, ""), function: &function, index: i})
	}
	return moves
}

// oddSteps are what only a proof must reckon with: a caller who cuts in, a
// model that fails or misbehaves, and results that come late or together.
func (s *Space) oddSteps(state *State) (steps []*Step) {
	status := state.probe.status()
	if state == state.in.start || state.Listening || status.Moving && !status.Marked {
		return nil
	}
	inputs := []interpreter.Input{userTurn}
	for _, step := range state.steps {
		switch function := step.move.function; {
		case step.move.input.Kind == interpreter.InputTool && step.Tool.InBackground():
			// The result is still to come; its variables drift.
			steps = append(steps, &Step{From: state, To: step.To, move: move{odd: true}})
		case function != nil && function.Tool != "":
			inputs = append(inputs, modelSays(".", function.Name, ""), modelSays("", function.Name, "?"), modelSays(".", function.Name, "?"))
		}
	}
	if status.Asking {
		inputs = append(inputs, modelSays("", "?", ""), modelSays(".", "?", ""), interpreter.Input{Kind: interpreter.InputModel, Failure: "?"})
	}
	for i, in := range inputs {
		same := func(other interpreter.Input) bool {
			return other.Reply.Text == in.Reply.Text && slices.Equal(other.Reply.Calls, in.Reply.Calls) && other.Kind == in.Kind && other.Failure == in.Failure
		}
		if (in.Kind != interpreter.InputModel || status.Asking) && !slices.ContainsFunc(inputs[:i], same) {
			steps = append(steps, s.try(state, move{input: in, odd: true})...)
		}
	}
	// Tools that are called together store their results with no edge tried in between.
	for _, tool := range state.Node.Tools {
		for _, failed := range []bool{false, true} {
			steps = append(steps, &Step{From: state, To: state, move: move{odd: true}, changes: s.changesOf(tool, failed)})
		}
	}
	return steps
}

// try makes a move with every question answered no, and then with a yes to each in turn.
func (s *Space) try(state *State, m move) (steps []*Step) {
	noes, asked := s.step(state, m, "")
	for _, name := range asked {
		yeses, _ := s.step(state, m, name)
		steps = append(steps, yeses...)
	}
	for _, step := range noes {
		if len(asked) == 0 || step.Guards[0].Edge != nil {
			steps = append(steps, step)
			continue
		}
		// A tool fails to start for want of a variable, or for a value that does not fit.
		misfit := *step
		misfit.Guards, misfit.move.odd = nil, true
		steps = append(steps, &misfit)
		if len(step.Guards[0].formula.cases(false, false)) > 0 {
			steps = append(steps, step)
		}
	}
	return steps
}

func (s *Space) step(state *State, m move, yes string) (steps []*Step, asked []string) {
	scope := &answers{questions: s.outline.questions, yes: yes}
	next, events, sure := state.probe.next(m.input, scope)
	s.stepped += len(next)
	m.odd = m.odd || !sure
	step := Step{From: state, move: m, Turn: m.input.Kind == interpreter.InputUser, Chosen: m.function != nil}
	for _, name := range scope.asked {
		if !sure && slices.Contains(asked, name) { // each guess asks again
			break
		}
		q := s.outline.questions[name]
		step.Guards = append(step.Guards, Guard{q.edge, name == yes, q.formula})
		asked = append(asked, name)
	}
	s.describe(&step, events)
	for _, probe := range next {
		step.To = state.in.stateOf(probe)
		if !slices.ContainsFunc(steps, func(other *Step) bool { return other.To == step.To }) {
			steps = append(steps, new(step))
		}
	}
	return steps, asked
}

// describe fills in what the events say of a step, and what that does to the variables.
func (s *Space) describe(step *Step, events []interpreter.Event) {
	if kind := step.move.input.Kind; kind != "" && kind != interpreter.InputStart {
		step.changes = s.drifts
	}
	add := func(changes []*change) { step.changes = slices.Concat(step.changes, changes) }
	if step.Turn && !step.move.odd {
		add(s.turn)
	}
	if action := step.From.Node.Action; action != nil && step.extractsWith(action) {
		add(s.extractionBy(action))
	}
	for _, event := range events {
		switch event.Kind {
		case interpreter.EventAgent:
			step.Spoke = true
		case interpreter.EventToolCall:
			// A tool that cannot start has its result in the same step.
			if action := step.From.Node.Action; action != nil && action.InBackground() && events[len(events)-1] == event {
				add(s.startOf(action))
			}
		case interpreter.EventEntered:
			step.Edge = s.outline.edges[event.Edge.Key]
			add(s.parametersOf(step.Edge))
		case interpreter.EventToolResult, interpreter.EventToolError:
			at := s.graph.ByID[event.Node]
			if tool := toolNamed(at, event.Name); tool != nil {
				step.Tool = tool
				step.At = at
				step.Failed = event.Kind == interpreter.EventToolError
				add(s.changesOf(tool, step.Failed))
				if step.Failed && step.move.input.Kind != interpreter.InputTool {
					add(s.refusal)
				}
			}
		default:
		}
	}
}

func (step *Step) extractsWith(tool *graph.Tool) bool {
	return step.Chosen && step.move.function.Kind == nodes.FunctionExtract && step.move.function.Tool == tool.Name
}

// toolNamed returns nil for a name that the flow does not give, unlike [graph.Node.Tool].
func toolNamed(node *graph.Node, name string) *graph.Tool {
	for _, tool := range node.AllTools() {
		if tool.Name == name {
			return tool
		}
	}
	return nil
}
