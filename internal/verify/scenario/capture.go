package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/usage"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// FromInputs writes down a call as the shortest scenario that walks it again,
// with stand-ins for its secrets. The caller sets Flow. What no script can say,
// such as a function that was not on offer, is left out, so take the golden
// from [Play] and not from the call.
func FromInputs(f *flow.Flow, options interpreter.Options, inputs []interpreter.Input) (*Scenario, error) {
	session, err := interpreter.NewSession(f, options)
	if err != nil {
		return nil, err
	}
	c := &capture{
		graph: graph.Of(f), scenario: &Scenario{Call: options}, driver: drive.Driver{Session: session},
		secrets: secrets{}, mocks: map[int]mockAt{},
	}
	c.turn = &c.scenario.Start
	c.keepCarried(session)
	c.secrets.learn(c.graph, session)
	for _, input := range inputs {
		if err := c.take(input); err != nil {
			return nil, err
		}
	}
	c.endTurn(drive.Request(c.driver.Waiting()))
	s := c.scenario
	for _, call := range c.mocks {
		call.mock(s).Delay = len(s.Turns) - call.turn + 1
	}
	s.Expect.Node = document.Text(session.Node())
	if session.Ended() != "" {
		s.Expect.Ended = document.Text(session.Ended())
	}
	c.secrets.hide(s, session)
	s.dropIdleClock(f)
	return s, nil
}

// keepCarried writes down what pre-session tools have set as the scenario's own variables.
func (c *capture) keepCarried(session *interpreter.Session) {
	for _, name := range usage.Writes(usage.BeforeCall(c.graph)) {
		if value, set := session.Variable(name); set {
			c.scenario.Call.Variables = merged(c.scenario.Call.Variables, map[string]string{name: value})
		}
	}
}

type capture struct {
	graph    *graph.Graph
	scenario *Scenario
	driver   drive.Driver
	secrets  secrets
	clock    time.Time
	begun    bool
	// keys are those pressed since the last entry.
	keys string

	turn    *Turn
	answers []answer
	// mocks holds, by the effect's ID, the mocks that have no result yet.
	mocks map[int]mockAt
}

// A mockAt places a call's mock in the scenario, and the call in its turn.
type mockAt struct{ tool, call, turn int }

func (at mockAt) mock(s *Scenario) *Mock { return &s.Tools[at.tool].Calls[at.call] }

func (c *capture) take(input interpreter.Input) error {
	waiting := c.driver.Waiting()
	asked := drive.Request(waiting)
	at := c.graph.ByID[c.driver.Session.Node()]
	output, err := c.driver.Step(input)
	if err != nil {
		return fmt.Errorf("the call does not fit the flow: %w", err)
	}
	s := c.scenario
	if c.clock.IsZero() {
		s.Now = input.At.UTC()
		c.clock = input.At
	}
	switch input.Kind {
	case interpreter.InputStart:
	case interpreter.InputOffer:
		if len(input.Tools) > 0 {
			return errors.New("a scenario cannot script the tools that a host offers")
		}
	case interpreter.InputModel:
		c.answers = append(c.answers, answerOf(c.graph, asked, input, output))
	case interpreter.InputTool:
		c.finishCall(drive.Find(waiting, input.ID).Call, input)
	case interpreter.InputVariables:
		if !c.begun {
			s.Call.Variables = merged(s.Call.Variables, input.Variables)
			break
		}
		fallthrough
	default:
		c.startTurn(c.asEntry(input, output, at), output, asked)
	}
	for _, effect := range output.Effects {
		if effect.Call != nil && !effect.Call.Describe {
			c.startCall(effect)
		}
	}
	c.secrets.learn(c.graph, c.driver.Session)
	c.begun = c.begun || input.Kind == interpreter.InputStart
	return nil
}

// asEntry returns the input with the whole entry for keys, which count when they make a turn,
// whichever input completes them. at is the node that it came to.
func (c *capture) asEntry(input interpreter.Input, output interpreter.Output, at *graph.Node) interpreter.Input {
	switch {
	case input.Kind == interpreter.InputUser && at.CollectsSecret():
		input.Text = graph.WithoutDigits(input.Text)
	case input.Kind == interpreter.InputKeypad:
		c.keys += input.Text
	}
	entered := slices.IndexFunc(output.Events, func(event interpreter.Event) bool { return event.Kind == interpreter.EventKeypad })
	if entered < 0 && (input.Kind != interpreter.InputKeypad || len(output.Events) == 0) {
		return input
	}
	keys := c.keys
	if entered >= 0 && output.Events[entered].Text != variables.Mask {
		keys = output.Events[entered].Text
	} else if entered >= 0 || at.CollectsSecret() {
		keys = c.graph.KeypadAt(at).EntryIn(keys)
		c.secrets.add(c.graph, keys) // no variable may hold it any more
	}
	c.keys = ""
	return interpreter.Input{Kind: interpreter.InputKeypad, At: input.At, Text: keys}
}

// startTurn is for an input from outside. unanswered is the model request that it came upon, if any.
func (c *capture) startTurn(input interpreter.Input, output interpreter.Output, unanswered *nodes.ModelRequest) {
	at := input.At
	input = scripted(input, output)
	input.Complete = input.Kind == interpreter.InputKeypad
	if len(output.Events) == 0 && (input.Complete || input.Kind == interpreter.InputHangUp) {
		return
	}
	c.endTurn(unanswered)
	turn := Turn{Inputs: []interpreter.Input{input}}
	c.clock = c.clock.Add(input.Duration)
	if at.After(c.clock) {
		turn.After = at.Sub(c.clock).Truncate(time.Millisecond)
		c.clock = at
	}
	c.scenario.Turns = append(c.scenario.Turns, turn)
	c.turn = &c.scenario.Turns[len(c.scenario.Turns)-1]
}

func (c *capture) endTurn(unanswered *nodes.ModelRequest) {
	if unanswered != nil {
		c.answers = append(c.answers, answer{request: unanswered, step: Step{Pending: true}})
	}
	c.turn.Extract, c.turn.Steps = shorten(c.graph, c.answers)
	c.answers = nil
}

func (c *capture) startCall(effect interpreter.Effect) {
	arguments, err := document.ParseJSON(effect.Call.Arguments)
	if err != nil || len(arguments.Fields) == 0 {
		arguments = nil
	}
	c.mocks[effect.ID] = c.addMock(effect.Call, Mock{Args: arguments})
}

func (c *capture) addMock(call *nodes.ToolCall, mock Mock) mockAt {
	s, name := c.scenario, cmp.Or(call.Remote, call.Name)
	index := slices.IndexFunc(s.Tools, func(mocks Mocks) bool { return mocks.Name == name })
	if index < 0 {
		index = len(s.Tools)
		s.Tools = append(s.Tools, Mocks{Name: name})
	}
	s.Tools[index].Calls = append(s.Tools[index].Calls, mock)
	return mockAt{index, len(s.Tools[index].Calls) - 1, len(s.Turns)}
}

func (c *capture) finishCall(call *nodes.ToolCall, input interpreter.Input) {
	result := input.Result
	if at, running := c.mocks[input.ID]; running {
		mock := at.mock(c.scenario)
		mock.Result = result
		mock.Delay = len(c.scenario.Turns) - at.turn
		delete(c.mocks, input.ID)
		return
	}
	// A node whose server cannot be listed fails as its call would.
	if c.graph.ByID[call.Node].Action != nil && (result.Failure != "" || result.IsError) {
		c.addMock(call, Mock{Result: nodes.ToolResult{Failure: cmp.Or(result.Failure, result.Text)}})
	}
}

// dropIdleClock takes out the times and the call's id where they change nothing.
func (s *Scenario) dropIdleClock(f *flow.Flow) {
	events := func(s *Scenario) []interpreter.Event { return Play(context.Background(), f, s, Options{}).Events }
	if s.Call.CallID == defaultCallID {
		s.Call.CallID = ""
	}
	if s.Now.Equal(DefaultNow) {
		s.Now = time.Time{}
	}
	original := *s
	want := sync.OnceValue(func() []interpreter.Event { return events(&original) })
	for _, drop := range []func(*Scenario){
		func(s *Scenario) { s.Now = time.Time{} },
		func(s *Scenario) { s.Call.CallID = "" },
		func(s *Scenario) {
			s.Turns = slices.Clone(s.Turns)
			for i := range s.Turns {
				s.Turns[i].After = 0
			}
		},
	} {
		shorter := *s
		drop(&shorter)
		if reflect.DeepEqual(&shorter, s) || reflect.DeepEqual(events(&shorter), want()) {
			*s = shorter
		}
	}
}
