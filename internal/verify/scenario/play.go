package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// Options replace parts of the script with the real thing. With none, a play
// reaches no network.
type Options struct {
	// Variables beat the scenario's.
	Variables map[string]string
	// Model chooses and speaks in place of the script.
	Model nodes.Model
	// Tools runs the calls that have no mock.
	Tools nodes.Toolbox

	// audit keeps the call to the script's choices, and notes the Model's beside them.
	audit bool
	// improvised says that there is no script to keep to.
	improvised bool
}

// A Result is a call as far as it went.
type Result struct {
	// Options and Inputs give the same call again, up to any agent swap. They hold real secrets.
	Options interpreter.Options
	Inputs  []interpreter.Input
	Events  []interpreter.Event
	// Session is nil if the call could not start.
	Session *interpreter.Session
	// Failures say where the call left the script. Warnings name words of the script that went unused.
	Failures, Warnings flow.Problems
	// Unmet are the claims among the failures.
	Unmet []Claim
	// Offered are the values of go for the edges that were on offer where a choice was not.
	Offered []string
	// Complete says that no failure stopped the call before its last turn.
	Complete bool

	choices []choice
}

// Err returns the failures, or nil.
func (r *Result) Err() error {
	if len(r.Failures) == 0 {
		return nil
	}
	return r.Failures
}

type player struct {
	Result
	options  Options
	scenario *Scenario
	flow     *flow.Flow
	graph    *graph.Graph
	driver   drive.Driver

	// turn is the number of the current turn; the start is 0.
	turn   int
	script script
	mocks  mockSet
	live   nodes.Tools

	// agent is the prefix of the current agent's nodes, and earlierIDs the last ID before it took over.
	agent      string
	agents     agents
	earlierIDs int
	swapTarget string

	// results holds, by the effect's ID, what each tool call will give.
	results map[int]heldResult
}

// A heldResult is known as its call starts, and given up in the turn due.
type heldResult struct {
	result nodes.ToolResult
	due    int
}

// errFailed stops the driver once the scenario has a failure.
var errFailed = errors.New("the scenario has failed")

// Play walks the flow through the scenario, up to the first failure.
func Play(ctx context.Context, f *flow.Flow, s *Scenario, options Options) *Result {
	return playTurns(ctx, f, s, options, func(p *player) *Turn {
		if p.turn == len(s.Turns) {
			return nil
		}
		return &s.Turns[p.turn]
	})
}

// Improvise is [Play] for a call whose turns are not written down. options.Model
// is the agent. next sees the call so far, and gives the caller's turn, or nil to stop.
func Improvise(ctx context.Context, f *flow.Flow, s *Scenario, options Options, next func(*Result) *Turn) *Result {
	options.improvised = true
	return playTurns(ctx, f, s, options, func(p *player) *Turn {
		turn := next(&p.Result)
		if turn != nil {
			turn.Pos = s.Start.Pos
		}
		return turn
	})
}

func playTurns(ctx context.Context, f *flow.Flow, s *Scenario, options Options, next func(*player) *Turn) *Result {
	p := &player{options: options, scenario: s, flow: f, graph: graph.Of(f), mocks: newMockSet(s.Tools), results: map[int]heldResult{}}
	p.Options = s.Call
	p.Options.CallID = cmp.Or(s.Call.CallID, defaultCallID)
	p.Options.Variables = merged(s.Call.Variables, options.Variables)
	p.Failures = s.CheckNames(f)
	if p.Failures != nil {
		return &p.Result
	}
	if options.Tools != nil {
		p.live = options.Tools.Open(nil)
		defer p.live.Close()
	}
	p.agents = agents{"": p.graph}
	p.script = newScript(&s.Start)
	p.driver = drive.Driver{
		Answer:  p.answer,
		Observe: func(in interpreter.Input, out interpreter.Output) { p.observe(ctx, in, out) },
		Clock:   func() time.Time { return cmp.Or(s.Now, DefaultNow) },
	}
	p.Options.Retrieve = p.retrieves()
	err := p.beforeCall(ctx)
	if err == nil {
		err = p.open(p.Options)
	}
	if err != nil {
		p.fail(s.startNodePos, "unknown-node", "%v", err)
		return &p.Result
	}
	start := s.Start
	start.Inputs = []interpreter.Input{{Kind: interpreter.InputStart}}
	p.play(ctx, &start)
	for p.Failures == nil {
		turn := next(p)
		if turn == nil {
			break
		}
		p.turn++
		p.play(ctx, turn)
	}
	if p.Failures == nil {
		p.afterCall(ctx)
	}
	p.Complete = p.Failures == nil
	if p.Complete {
		p.checkLoop()
		p.checkMocksUsed()
		p.checkExpected()
	}
	p.checkClaims()
	return &p.Result
}

// open starts the session of the current agent.
func (p *player) open(options interpreter.Options) (err error) {
	p.Session, err = interpreter.NewSession(p.flow, options)
	p.driver.Switch(p.Session)
	clear(p.results)
	for _, event := range p.Events {
		p.earlierIDs = max(p.earlierIDs, event.ID)
	}
	return err
}

func merged(under, over map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

func (p *player) play(ctx context.Context, turn *Turn) {
	p.script = newScript(turn)
	p.driver.Skip(turn.After)
	switch err := p.give(ctx, turn.Inputs); {
	case err == nil, p.Failures != nil:
	case ctx.Err() != nil:
		p.fail(turn.Pos, "stopped", "%v", context.Cause(ctx))
	case errors.Is(err, interpreter.ErrEnded):
		p.checkLoop()
		p.fail(turn.Pos, "unused-turn", "turn %d is unused: the call had ended at %q (%s)", p.turn, p.Session.Node(), p.Session.Ended())
	default:
		p.fail(turn.Pos, "bad-value", "%v", err)
	}
	if p.scripted() {
		p.checkScriptUsed()
	}
}

// give passes a turn's inputs on with nothing between them, and then answers the session.
func (p *player) give(ctx context.Context, inputs []interpreter.Input) error {
	for i, input := range inputs {
		if p.Failures != nil {
			return errFailed
		}
		input = p.withUnstarted(input)
		if i == len(inputs)-1 {
			if err := p.driver.Play(ctx, input); err != nil {
				return err
			}
			return p.followSwaps(ctx)
		}
		if _, err := p.driver.Step(input); err != nil {
			return err
		}
	}
	return nil
}

func (p *player) scripted() bool { return p.options.Model == nil || p.options.audit }

// observe takes each call's mock as the call starts, whenever its result is due.
func (p *player) observe(ctx context.Context, in interpreter.Input, out interpreter.Output) {
	if p.agent == "" {
		p.Inputs = append(p.Inputs, in)
	}
	for _, event := range out.Events {
		p.Events = append(p.Events, p.qualified(event))
	}
	for _, effect := range out.Effects {
		if effect.Kind == interpreter.EffectCallTool {
			result, delay := p.call(ctx, effect.Call)
			p.results[effect.ID] = heldResult{result, p.turn + delay}
		}
	}
}

func (p *player) answer(ctx context.Context, effect interpreter.Effect) (answer interpreter.Input, err error) {
	switch held := p.results[effect.ID]; {
	case p.Failures != nil:
	case effect.Request != nil:
		answer, err = p.answerRequest(ctx, effect.Request)
	case held.due > p.turn:
		err = drive.ErrLater
	default:
		answer.Result = held.result
	}
	if p.Failures != nil {
		return answer, errFailed
	}
	return answer, err
}

func (p *player) fail(pos document.Pos, code, format string, args ...any) {
	p.Failures = append(p.Failures, p.problem(pos, document.Error, code, fmt.Sprintf(format, args...)))
}

func (p *player) warn(pos document.Pos, code, format string, args ...any) {
	p.Warnings = append(p.Warnings, p.problem(pos, document.Warning, code, fmt.Sprintf(format, args...)))
}

func (p *player) problem(pos document.Pos, severity, code, message string) flow.Problem {
	if p.Session != nil {
		message = p.Session.Redact(message)
	}
	return flow.Problem{File: p.scenario.File, Line: max(pos.Line, 1), Column: max(pos.Column, 1), Severity: severity, Code: code, Message: message}
}
