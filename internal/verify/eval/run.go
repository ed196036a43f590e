package eval

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

// How a run or a case came out. An error says nothing about the flow, and is no pass.
const (
	Passed  = "passed"
	Failed  = "failed"
	Errored = "error"
)

// CodeJudgedFalse is the code of a failure that the judge found.
const CodeJudgedFalse = "judged-false"

// A Call is what happened, with its secrets masked.
type Call struct {
	Transcript []interpreter.Entry `json:"transcript"`
	// Path holds the ids of the nodes, in order.
	Path      []string          `json:"path"`
	Variables map[string]string `json:"variables"`
	// Ended is why the call ended, or "" if it had not.
	Ended string `json:"ended"`
}

// CallOf masks the caller's words too, which events leave as they were said.
func CallOf(f *flow.Flow, session *interpreter.Session, events []interpreter.Event) Call {
	call := Call{Transcript: interpreter.Transcript(f, masked(session, events)), Variables: session.Variables(), Ended: session.Ended()}
	for _, entry := range call.Transcript {
		if entry.NewNodeID != "" {
			call.Path = append(call.Path, entry.NewNodeID)
		}
	}
	return call
}

func masked(session *interpreter.Session, events []interpreter.Event) (hidden []interpreter.Event) {
	for _, event := range events {
		event.Text = session.Redact(event.Text)
		hidden = append(hidden, event)
	}
	return hidden
}

// A Run is one call of a case.
type Run struct {
	Number   int           `json:"run"`
	Status   string        `json:"status"`
	Failures flow.Problems `json:"failures,omitempty"`
	Error    string        `json:"error,omitempty"`
	Verdicts []Verdict     `json:"verdicts,omitempty"`
	// Turns counts the caller's.
	Turns  int    `json:"turns"`
	Tokens Tokens `json:"tokens"`
	// Saved is the path of the run's scenario.
	Saved string `json:"saved,omitempty"`
	Call

	played *scenario.Result
	took   time.Duration
}

// Events returns what happened in the call, with its secrets masked.
func (r *Run) Events() []interpreter.Event { return masked(r.played.Session, r.played.Events) }

// Options returns those that the call began with. They hold real secrets.
func (r *Run) Options() interpreter.Options { return r.played.Options }

func (c *Case) run(ctx context.Context, options *Options, number int, onTurn func()) *Run {
	began := time.Now()
	agent := &meter{model: options.Model}
	caller := &meter{model: cmp.Or(options.CallerModel, options.Model)}
	judge := &meter{model: cmp.Or(options.JudgeModel, options.Model)}
	talk := &conversation{Case: c, caller: options.Caller}
	if talk.caller == nil {
		talk.caller = modelCaller(caller)
	}
	grader := options.Grader
	if grader == nil {
		grader = modelJudge(judge)
	}

	played := scenario.Improvise(ctx, c.flow, c.setting, scenario.Options{Model: agent, Variables: options.Variables},
		func(call *scenario.Result) *scenario.Turn {
			turn := talk.next(ctx, call)
			if turn != nil {
				onTurn()
			}
			return turn
		})
	run := &Run{Number: number, Status: Passed, Turns: talk.turns, played: played}
	if played.Session == nil {
		run.Status = Errored
		run.Error = played.Err().Error()
		return run
	}
	run.Call = CallOf(c.flow, played.Session, played.Events)
	err := cmp.Or(modelFailure(played), talk.err)
	if err == nil {
		err = c.assess(ctx, run, grader)
	}
	if err != nil {
		run.Status = Errored
		run.Error = played.Session.Redact(err.Error())
	} else if len(run.Failures) > 0 {
		run.Status = Failed
	}
	run.Tokens.add(Tokens{Agent: agent.read(), Caller: caller.read(), Judge: judge.read()})
	run.took = time.Since(began)
	return run
}

// assess adds the rules and the judge to what the scenario's player has checked.
func (c *Case) assess(ctx context.Context, run *Run, grader Grader) error {
	played := run.played
	broken, err := c.rules.Observe(played.Options, played.Inputs)
	if err != nil {
		return err
	}
	run.Failures = append(played.Failures, broken...)
	if played.Complete {
		err = c.grade(ctx, run, grader)
	}
	for i, failure := range run.Failures {
		run.Failures[i].Message = played.Session.Redact(failure.Message)
	}
	return err
}

func (c *Case) grade(ctx context.Context, run *Run, grader Grader) error {
	redact := run.played.Session.Redact
	for _, source := range c.criteria {
		criterion := redact(strings.TrimSpace(source.Text))
		verdict, err := grader(ctx, criterion, run.Call)
		if err != nil {
			return fmt.Errorf("the judge failed on %q: %w", criterion, err)
		}
		verdict.Criterion = criterion
		verdict.Reason = redact(verdict.Reason)
		run.Verdicts = append(run.Verdicts, verdict)
		if !verdict.Holds {
			run.Failures = append(run.Failures, c.problem(source.Pos, CodeJudgedFalse, verdict.String()))
		}
	}
	return nil
}

// String returns the verdict, with a line for each piece of evidence.
func (v Verdict) String() string {
	text := fmt.Sprintf("the judge finds %q %t", v.Criterion, v.Holds)
	if v.Reason != "" {
		text += ": " + golden.Text(v.Reason)
	}
	for _, evidence := range v.Evidence {
		text += "\n  > " + golden.Text(evidence)
	}
	return text
}
