package utterance

import (
	"context"
	"errors"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/drive/nomodel"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/label"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A call is a generated scenario as the inputs of a session. They are changed
// here and not in the script, so that whatever follows from them changes too.
type call struct {
	flow    *flow.Flow
	test    analysis.Test
	script  *scenario.Scenario
	options interpreter.Options
	redact  func(string) string
	// path is what no change may alter.
	path  []string
	steps []step
	turns []*turn
}

// A step is an input, where it found the session, and what came of it.
type step struct {
	input interpreter.Input
	node  string
	// answers is the effect that a reply or a result is for.
	answers interpreter.Effect
	events  []interpreter.Event
}

func readCall(ctx context.Context, f *flow.Flow, test analysis.Test) (*call, error) {
	script, err := scenario.Parse(test.Name, test.Scenario)
	if err != nil {
		return nil, err
	}
	played := scenario.Play(ctx, f, script, scenario.Options{})
	if err := played.Err(); err != nil {
		return nil, err
	}
	c := &call{flow: f, test: test, script: script, options: played.Options, redact: played.Session.Redact, path: analysis.Milestones(played.Events)}
	driver := c.newDriver(&c.steps)
	for _, input := range played.Inputs {
		if _, err := driver.Step(input); err != nil {
			return nil, err
		}
	}
	c.letCallerSpeak()
	c.turns = turnsOf(c)
	return c, nil
}

// newDriver returns one for a new session, that appends to steps each input that it takes.
func (c *call) newDriver(steps *[]step) *drive.Driver {
	session, _ := interpreter.NewSession(c.flow, c.options) // the scenario has played with these options
	effects := map[int]interpreter.Effect{}
	node := ""
	return &drive.Driver{Session: session, Observe: func(in interpreter.Input, out interpreter.Output) {
		*steps = append(*steps, step{input: in, node: node, answers: effects[in.ID], events: out.Events})
		node = session.Node()
		for _, effect := range out.Effects {
			if effect.Request != nil || effect.Call != nil {
				effects[effect.ID] = effect
			}
		}
	}}
}

var errOtherPath = errors.New("the call takes another path")

// send gives a session the steps' inputs. An added turn shifts the IDs of later
// effects, so each answer goes to the first open one that is like its own.
func send(driver *drive.Driver, steps []step) error {
	for _, s := range steps {
		if s.input.Kind == interpreter.InputModel || s.input.Kind == interpreter.InputTool {
			waiting := driver.Waiting()
			at := slices.IndexFunc(waiting, func(effect interpreter.Effect) bool { return alike(effect, s.answers) })
			if at < 0 {
				return errOtherPath
			}
			s.input.ID = waiting[at].ID
		}
		if _, err := driver.Step(s.input); err != nil {
			return err
		}
	}
	return nil
}

func alike(a, b interpreter.Effect) bool {
	if a.Request != nil && b.Request != nil {
		return a.Request.Node == b.Request.Node && a.Request.Purpose == b.Request.Purpose
	}
	return a.Call != nil && b.Call != nil && a.Call.Name == b.Call.Name && a.Call.Describe == b.Call.Describe
}

// try plays changed steps, and returns nil unless they keep to the call's path.
func (c *call) try(changed []step) (played []step) {
	err := send(c.newDriver(&played), changed)
	if err != nil || !slices.Equal(analysis.Milestones(eventsOf(played)), c.path) {
		return nil
	}
	return played
}

// An edit changes a copy of a call's steps in place.
type edit func(steps []step)

// apply returns the call as it plays with those of the edits that keep to its path, and says which they are.
// Mostly all of them do, which one play shows.
func (c *call) apply(edits []edit) (steps []step, harmless []bool) {
	with := func(steps []step, edits ...edit) []step {
		steps = slices.Clone(steps)
		for _, change := range edits {
			change(steps)
		}
		return c.try(steps)
	}
	if len(edits) == 0 {
		return c.steps, nil
	}
	if played := with(c.steps, edits...); played != nil {
		return played, slices.Repeat([]bool{true}, len(edits))
	}
	steps = c.steps
	for _, change := range edits {
		played := with(steps, change)
		harmless = append(harmless, played != nil)
		if played != nil {
			steps = played
		}
	}
	return steps, harmless
}

// letCallerSpeak adds a turn wherever the model makes a choice at a node that
// converses before the caller has said anything there.
func (c *call) letCallerSpeak() {
	g, spoken := graph.Of(c.flow), false
	for i := 0; i < len(c.steps); i++ {
		s := c.steps[i]
		if chosen := s.chosen(); len(chosen) > 0 && !spoken && g.ByID[s.node].Talks() && s.answers.Request.Purpose.Speaks() {
			speech := s
			speech.input.Reply = nomodel.Reply(s.answers.Request)
			caption := "(" + label.For(c.flow).Short(conditionOf(chosen[0])) + ")"
			words := step{input: interpreter.Input{Kind: interpreter.InputUser, Text: caption, At: s.input.At}}
			if played := c.try(slices.Concat(c.steps[:i], []step{speech, words}, c.steps[i:])); played != nil {
				c.steps = played
				s = played[i]
			}
		}
		spoken = (spoken || s.isCallersTurn()) && s.edge() == nil
	}
}

func (s step) isCallersTurn() bool {
	return s.input.Kind == interpreter.InputUser || s.input.Kind == interpreter.InputKeypad
}

// offer returns the edges and tools that the model had to choose among, if the step is its reply.
func (s step) offer() []nodes.Function {
	if s.answers.Request == nil {
		return nil
	}
	return scenario.OfferOf(s.answers.Request)
}

// chosen returns those of them that it called.
func (s step) chosen() []nodes.Function {
	return slices.DeleteFunc(s.offer(), func(function nodes.Function) bool {
		return !slices.ContainsFunc(s.input.Reply.Calls, func(called nodes.FunctionCall) bool { return called.Name == function.Name })
	})
}

// edge returns the first that the step took, or nil.
func (s step) edge() *interpreter.Edge {
	for _, event := range s.events {
		if event.Edge != nil {
			return event.Edge
		}
	}
	return nil
}

func eventsOf(steps []step) (events []interpreter.Event) {
	for _, s := range steps {
		events = append(events, s.events...)
	}
	return events
}

// scenarioOf writes down steps that have been played.
func (c *call) scenarioOf(steps []step) (*scenario.Scenario, error) {
	var inputs []interpreter.Input
	for _, s := range steps {
		inputs = append(inputs, s.input)
	}
	script, err := scenario.FromInputs(c.flow, c.options, inputs)
	if err != nil {
		return nil, err
	}
	script.Flow = c.script.Flow
	script.Description = c.script.Description
	return script, nil
}
