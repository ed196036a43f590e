package search

import (
	"slices"
	"time"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/probe"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A move is the outside world's part in a step.
type move struct {
	input interpreter.Input
	// function is the model's choice, and index its place on the list.
	function *nodes.Function
	index    int
}

var (
	noMove   = &move{}
	userTurn = &move{input: interpreter.Input{Kind: interpreter.InputUser, Text: probe.Words}}
	keyEntry = &move{input: interpreter.Input{Kind: interpreter.InputKeypad, Text: probe.Words}}
	machine  = &move{input: interpreter.Input{Kind: interpreter.InputVoicemail}}
	speaking = modelSays(probe.Words, "", "")
	blunders = []*move{
		modelSays("", "?", ""),
		modelSays(probe.Words, "?", ""),
		{input: interpreter.Input{Kind: interpreter.InputModel, Failure: "?"}},
	}
)

func modelSays(text, function, arguments string) *move {
	in := interpreter.Input{Kind: interpreter.InputModel, Reply: nodes.ModelReply{Text: text}}
	if function != "" {
		in.Reply.Calls = []nodes.FunctionCall{{Name: function, Arguments: arguments}}
	}
	return &move{input: in}
}

func results(call interpreter.Effect) []*move {
	return []*move{
		{input: interpreter.Input{Kind: interpreter.InputTool, ID: call.ID}},
		{input: interpreter.Input{Kind: interpreter.InputTool, ID: call.ID, Result: nodes.ToolResult{IsError: true}}},
	}
}

// orderlyMoves are those that a scenario can script.
func (g *stateGraph) orderlyMoves(from *snapshot) []*move {
	switch {
	case from == g.start.snapshot:
		return []*move{{input: interpreter.Input{Kind: interpreter.InputStart}}}
	case from.session.Ended() != "" && !from.Background:
		return nil
	case from.Moving:
		return []*move{noMove}
	case from.Listening:
		return g.callerMoves(from)
	}
	pending := drive.InOrder(from.session.Pending())[0]
	if pending.Kind == interpreter.EffectCallTool {
		return results(pending)
	}
	var moves []*move
	if pending.Request.Purpose.Speaks() {
		moves = append(moves, speaking)
	}
	jumped := false
	for i, function := range pending.Request.Functions {
		jumps := function.Kind == nodes.FunctionGlobal
		if jumps && jumped && g.inGlobal(from) {
			continue // they all lead to one junction
		}
		jumped = jumped || jumps
		m := modelSays("", function.Name, "")
		m.function = &function
		m.index = i
		moves = append(moves, m)
	}
	return moves
}

// callerMoves are what can happen on the line while the call waits.
func (g *stateGraph) callerMoves(from *snapshot) []*move {
	node, moves := from.node, turnsAt(from.node)
	silence := func(duration time.Duration) {
		moves = append(moves, &move{input: interpreter.Input{Kind: interpreter.InputSilence, Duration: duration}})
	}
	if from.Deferred && g.graph.BeginAfter > 0 {
		silence(g.graph.BeginAfter)
	} else if node.WaitUntilHeard {
		silence(node.Speech.ReminderAfter)
	}
	if node.OnSilence != nil { // a snapshot counts no reminders, so only the limit gets there
		silence(g.graph.MaxSilence)
	}
	if node.OnVoicemail != nil {
		moves = append(moves, machine)
	}
	return moves
}

func turnsAt(node *graph.Node) []*move {
	if node.Collect != nil {
		return []*move{keyEntry, userTurn}
	}
	return []*move{userTurn}
}

func (g *stateGraph) orderlyTransitions(from *snapshot) (transitions []transition) {
	if from.junction != nil {
		return g.acrossJunction(from)
	}
	for _, m := range g.orderlyMoves(from) {
		transitions = append(transitions, g.try(from, m, false)...)
	}
	return transitions
}

// oddTransitions are what only a proof must reckon with: a caller who cuts in, a
// model that fails or misbehaves, and results that come late or together.
func (g *stateGraph) oddTransitions(from *snapshot) (transitions []transition) {
	unchanged := transition{Step: Step{move: noMove, odd: true}, to: from}
	if from == g.start.snapshot || from.junction != nil || from.Listening {
		return nil
	}
	if from.node.OnVoicemail != nil && from.session.Ended() == "" {
		transitions = g.try(from, machine, true)
	}
	switch {
	case from.Moving && !from.Marked:
		return transitions
	case from.Background:
		return append(transitions, g.backgroundTransitions(from)...)
	case from.session.Ended() != "":
		return nil
	}
	moves := turnsAt(from.node)
	if from.Asking {
		moves = append(moves, blunders...)
	}
	for i, t := range from.orderly {
		if function := t.move.function; function != nil && function.Tool != "" && (i == 0 || from.orderly[i-1].move != t.move) {
			moves = append(moves, modelSays(probe.Words, function.Name, ""), modelSays("", function.Name, "?"), modelSays(probe.Words, function.Name, "?"))
		}
	}
	for _, m := range moves {
		transitions = append(transitions, g.try(from, m, true)...)
	}
	// Tools that are called together store their results with no edge tried in between.
	for _, tool := range from.node.Tools {
		for _, failed := range []bool{false, true} {
			together := unchanged
			together.changes = g.changesOf(tool, failed)
			transitions = append(transitions, together)
		}
	}
	return transitions
}

// backgroundTransitions let a result that the call does not wait for come now, or
// at any later time. It steers nothing and its variables drift, so a late one is left out.
func (g *stateGraph) backgroundTransitions(from *snapshot) []transition {
	late := transition{Step: Step{move: noMove, odd: true}, to: g.snapshotOf(g.prober.WithoutBackground(from.session))}
	transitions := []transition{late}
	if !from.Moving {
		for _, m := range results(from.session.Pending()[0]) {
			transitions = append(transitions, g.try(from, m, true)...)
		}
	}
	return transitions
}

// try makes a move with every question answered no, and then with a yes to each in turn.
func (g *stateGraph) try(from *snapshot, m *move, odd bool) (transitions []transition) {
	no, asked := g.make(from, m, "")
	for _, name := range asked {
		yes, _ := g.make(from, m, name)
		transitions = append(transitions, yes)
	}
	if len(asked) == 0 || no.Guards[0].Edge != nil {
		transitions = append(transitions, no)
	} else {
		// A tool fails to start for want of a variable, or for a value that does not fit.
		misfit := no
		misfit.Guards = nil
		misfit.odd = true
		transitions = append(transitions, misfit)
		if len(no.Guards[0].formula.cases(false, false)) > 0 {
			transitions = append(transitions, no)
		}
	}
	var folded []transition
	for _, t := range transitions {
		t.odd = t.odd || odd
		folded = append(folded, g.foldGlobals(from, t)...)
	}
	return folded
}

func (g *stateGraph) make(from *snapshot, m *move, yes string) (t transition, asked []string) {
	scope := &answers{questions: g.outline.questions, yes: yes}
	next, events := g.prober.Next(from.session, m.input, scope)
	g.built += moveCost
	t.Step = Step{move: m, Turn: m == userTurn || m == keyEntry, Chosen: m.function != nil}
	t.to = g.snapshotOf(next)
	for _, name := range scope.asked {
		q := g.outline.questions[name]
		t.Guards = append(t.Guards, Guard{q.edge, name == yes, q.formula})
	}
	g.describe(&t.Step, from, events)
	return t, scope.asked
}

// describe fills in what the events say of a step, and what that does to the variables.
func (s *Space) describe(step *Step, from *snapshot, events []interpreter.Event) {
	node, listened := from.node, from.Listening
	if kind := step.move.input.Kind; kind != "" && kind != interpreter.InputStart {
		step.changes = s.drifts
	}
	add := func(changes []*change) { step.changes = slices.Concat(step.changes, changes) }
	if step.move == keyEntry {
		add(s.entryAt(node.Collect))
	} else if step.Turn && listened {
		add(s.turn)
	}
	if action := node.Action; action != nil && step.extractsWith(action) {
		add(s.extractionBy(action))
	}
	for _, event := range events {
		switch event.Kind {
		case interpreter.EventAgent:
			step.Spoke = true
		case interpreter.EventToolCall:
			// A tool that cannot start has its result in the same step.
			if action := node.Action; action != nil && action.InBackground() && events[len(events)-1] == event {
				add(s.startOf(action))
			}
		case interpreter.EventEntered:
			step.Edge = s.outline.edges[event.Edge.Key]
			add(s.parametersOf(step.Edge))
		case interpreter.EventToolResult, interpreter.EventToolError:
			at := s.graph.ByID[event.Node]
			if tool := at.ToolNamed(event.Name); tool != nil {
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
