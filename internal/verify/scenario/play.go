package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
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
}

// A Result is a call as far as it went.
type Result struct {
	// Options and Inputs give the same call again. They hold real secrets.
	Options interpreter.Options
	Inputs  []interpreter.Input
	Events  []interpreter.Event
	// Session is nil if the call could not start.
	Session *interpreter.Session
	// Failures say where the call left the script. Warnings name words of the script that went unused.
	Failures, Warnings flow.Problems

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
	graph    *graph.Graph
	now      time.Time

	// turn is the number of the current turn; the start is 0.
	turn   int
	script script
	mocks  mockSet
	live   nodes.Tools

	asked   *interpreter.Effect
	running []running
}

// A running call has its result already, and gives it up in the turn due.
type running struct {
	id, due int
	result  nodes.ToolResult
}

// Play walks the flow through the scenario, up to the first failure.
func Play(ctx context.Context, f *flow.Flow, s *Scenario, options Options) *Result {
	p := &player{options: options, scenario: s, graph: graph.Of(f), now: cmp.Or(s.Now, DefaultNow), mocks: newMockSet(s.Tools)}
	p.Options = s.Call
	p.Options.CallID = cmp.Or(s.Call.CallID, defaultCallID)
	p.Options.Variables = merged(s.Call.Variables, options.Variables)
	var err error
	if p.Session, err = interpreter.NewSession(f, p.Options); err != nil {
		p.fail(s.startNodePos, "unknown-node", "%v", err)
		return &p.Result
	}
	if options.Tools != nil {
		p.live = options.Tools.Open(nil)
		defer p.live.Close()
	}
	start := s.Start
	start.Inputs = []interpreter.Input{{Kind: interpreter.InputStart}}
	for p.play(ctx, &start); p.turn < len(s.Turns) && p.Failures == nil; {
		p.turn++
		p.play(ctx, &s.Turns[p.turn-1])
	}
	if p.Failures == nil {
		p.checkLoop()
		p.checkMocksUsed()
		p.checkExpected()
	}
	return &p.Result
}

func merged(under, over map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

func (p *player) play(ctx context.Context, turn *Turn) {
	p.script, p.now = newScript(turn), p.now.Add(turn.After)
	for _, input := range turn.Inputs {
		if input.Kind == interpreter.InputSilence {
			p.keepSilent(ctx, input.Duration)
		} else {
			p.step(ctx, input)
		}
	}
	p.settle(ctx)
	if p.scripted() {
		p.checkScriptUsed()
	}
}

func (p *player) scripted() bool { return p.options.Model == nil || p.options.audit }

// keepSilent passes a silence in the pieces that a live call's timer would.
func (p *player) keepSilent(ctx context.Context, left time.Duration) {
	for {
		piece := min(left, cmp.Or(p.Session.Patience(), left))
		p.now, left = p.now.Add(piece), left-piece
		p.step(ctx, interpreter.Input{Kind: interpreter.InputSilence, Duration: piece})
		if p.settle(ctx); left == 0 || p.Session.Ended() != "" || p.Failures != nil {
			return
		}
	}
}

// settle answers the session until it needs the caller. The model goes before
// the tools, as a filler is heard before the result that it covers.
func (p *player) settle(ctx context.Context) {
	for p.Failures == nil {
		due := slices.IndexFunc(p.running, func(call running) bool { return call.due <= p.turn })
		switch {
		case ctx.Err() != nil:
			p.fail(p.script.turn.Pos, "stopped", "%v", context.Cause(ctx))
		case p.asked != nil && !p.script.pending:
			if input, answered := p.answer(ctx, p.asked.Request); answered {
				input.ID, p.asked = p.asked.ID, nil
				p.step(ctx, input)
			}
		case due >= 0:
			call := p.running[due]
			p.running = slices.Delete(p.running, due, due+1)
			p.step(ctx, interpreter.Input{Kind: interpreter.InputTool, ID: call.id, Result: call.result})
		default:
			return
		}
	}
}

func (p *player) step(ctx context.Context, input interpreter.Input) {
	if p.Failures != nil {
		return
	}
	input.At = p.now
	output, err := p.Session.Step(input)
	switch {
	case errors.Is(err, interpreter.ErrEnded):
		p.checkLoop()
		p.fail(p.script.turn.Pos, "unused-turn", "turn %d is unused: the call had ended at %q (%s)", p.turn, p.Session.Node(), p.Session.Ended())
		return
	case err != nil:
		p.fail(p.script.turn.Pos, "bad-value", "%v", err)
		return
	}
	p.Inputs, p.Events = append(p.Inputs, input), append(p.Events, output.Events...)
	for _, effect := range output.Effects {
		switch effect.Kind {
		case interpreter.EffectAskModel:
			p.asked = &effect
		case interpreter.EffectCancelModel:
			p.asked = nil
		case interpreter.EffectCallTool:
			result, delay := p.call(ctx, effect.Call)
			place := len(p.running)
			if effect.Call.Describe { // a listing leaves no trace, so it must not change the order of results
				place = 0
			}
			p.running = slices.Insert(p.running, place, running{effect.ID, p.turn + delay, result})
		default:
		}
	}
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
