package studio

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/callflow/callflow/internal/adapter/sandbox"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/drive/nomodel"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const (
	maxInputs = 2000
	// longestWait bounds a model or a tool that has no limit of its own.
	longestWait = 10 * time.Minute
	// testCallID is the one that a scenario has unless it names another.
	testCallID = "call_test"
)

// A testCall is its list of inputs: to go back is to step a part of them again.
type testCall struct {
	id      string
	tenant  string
	agent   *agents.Agent
	options interpreter.Options
	// The person stands in for whichever of these is nil.
	model     nodes.Model
	tools     nodes.Tools
	lookahead *interpreter.Lookahead
	began     time.Time
	// origin is the scenario that the call was opened from, if any.
	origin string

	// shown lets a page that is loaded anew see the call while the model works.
	shown      atomic.Pointer[callView]
	precedence precedence

	mutex  sync.Mutex
	moves  []move
	driver drive.Driver
	trace  trace
	// fetched is the id of the code that was run without a network, and asked for one.
	fetched int
	// unmarked is the number of a person's move that has had no step to show for it.
	unmarked *int
	// silent says that the caller stays silent until the call leaves its node.
	silent bool
	// saved is the scenario that holds the call as it stands, if any.
	saved string
}

type move struct {
	input    interpreter.Input
	took     time.Duration
	byPerson bool
}

// replay starts the call afresh, with these moves.
func (c *testCall) replay(moves []move) error {
	session, err := interpreter.NewSession(c.agent.Flow, c.options)
	if err != nil {
		return err
	}
	c.driver.Close()
	c.driver = drive.Driver{Session: session, Lookahead: c.lookahead}
	c.moves = nil
	c.trace = newTrace(c.agent.Flow, c.options)
	c.fetched = 0
	c.unmarked = nil
	c.silent = false
	for _, old := range moves {
		if err := c.apply(old); err != nil {
			return err
		}
	}
	return nil
}

// play makes a new move; took is how long its input was waited for.
func (c *testCall) play(input interpreter.Input, took time.Duration, byPerson bool) error {
	if len(c.moves) == maxInputs {
		return refused("a test call has a limit of %d steps; start a new one", maxInputs)
	}
	// As in a scenario, only silence takes time: a person who thinks must not run into the call's limits.
	input.At = c.now().Add(input.Duration)
	return c.apply(move{input, took, byPerson})
}

func (c *testCall) now() time.Time {
	if len(c.moves) == 0 {
		return c.began
	}
	return c.moves[len(c.moves)-1].input.At
}

func (c *testCall) hungUp() bool {
	return len(c.moves) > 0 && c.moves[len(c.moves)-1].input.Kind == interpreter.InputHangUp
}

func (c *testCall) apply(next move) error {
	began := time.Now()
	output, err := c.driver.Step(next.input)
	if err != nil {
		return refused("%v", err)
	}
	c.saved = ""
	if slices.ContainsFunc(output.Events, leavesNode) {
		c.silent = false
	}
	first := len(c.trace.Steps)
	c.trace.addTimed(output.Events, next.took+time.Since(began))
	if next.byPerson && c.unmarked == nil {
		c.unmarked = new(len(c.moves))
	}
	if first < len(c.trace.Steps) {
		c.trace.Steps[first].Back, c.unmarked = c.unmarked, nil
	}
	c.moves = append(c.moves, next)
	return nil
}

func leavesNode(event interpreter.Event) bool {
	return event.Kind == interpreter.EventEntered || event.Kind == interpreter.EventEnded
}

// waiting returns what the call needs next, or nil if that is the caller.
func (c *testCall) waiting() (effect *interpreter.Effect, forPerson bool) {
	waiting := c.driver.Waiting()
	if len(waiting) == 0 || c.hungUp() { // a tool that has not begun by then never does
		return nil, false
	}
	effect = &waiting[0]
	if effect.Request != nil {
		choice := slices.ContainsFunc(effect.Request.Functions, func(f nodes.Function) bool { return f.Kind != nodes.FunctionNone })
		return effect, c.model == nil && choice
	}
	switch call := effect.Call; {
	case call.Describe:
		return effect, false
	case call.Kind == nodes.ToolCode:
		return effect, c.fetched == effect.ID
	default:
		// There is no phone line here, and no host to run its own tools.
		return effect, c.tools == nil || call.Kind != nodes.ToolMCP && call.Kind != nodes.ToolCustom
	}
}

// advance does the next thing that needs no person, if there is one.
func (c *testCall) advance(ctx context.Context) error {
	effect, forPerson := c.waiting()
	if effect == nil && c.silent {
		return c.play(c.silence(), 0, false)
	}
	if effect == nil || forPerson {
		return nil
	}
	// Neither a page that is closed nor the person may cut off a tool, or have it run twice.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), longestWait)
	defer cancel()
	asking, stopAsking := context.WithCancel(ctx)
	defer stopAsking()
	if !c.precedence.allows(stopAsking) {
		return nil
	}
	began := time.Now()
	var input interpreter.Input
	switch {
	case effect.Request != nil && c.model != nil:
		input = c.driver.Ask(asking, c.model, effect.Request)
		if errors.Is(asking.Err(), context.Canceled) {
			return nil
		}
	case effect.Request != nil:
		input.Reply = nomodel.Reply(effect.Request)
	case c.tools != nil:
		input.Result = c.tools.Call(ctx, effect.Call)
	case effect.Call.Kind == nodes.ToolCode:
		var fetched bool
		input.Result, fetched = sandbox.RunOffline(ctx, effect.Call, c.now())
		if fetched {
			c.fetched = effect.ID
			return nil
		}
	}
	return c.play(drive.To(*effect, input), time.Since(began), false)
}

func (c *testCall) inputs() []interpreter.Input {
	inputs := make([]interpreter.Input, len(c.moves))
	for i, each := range c.moves {
		inputs[i] = each.input
	}
	return inputs
}

func (c *testCall) close() {
	if c.tools != nil {
		c.tools.Close()
	}
}
