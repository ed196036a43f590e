package sim

import (
	"context"
	"errors"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/eval"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// HangUp in a [Caller]'s reply ends the call, after any words that come with it.
const HangUp = eval.HangUp

// A Caller returns its next turn: words, "[press 12#]", "[silence]" or [HangUp]. persona is the
// eval's caller. dialogue has the agent's lines, and with the role "user" its own earlier replies.
type Caller func(ctx context.Context, persona string, dialogue []interpreter.Entry) (string, error)

// A Grader says whether one entry of an eval's judge is true of a call, which it must not change.
type Grader func(ctx context.Context, criterion string, call Call) (Verdict, error)

// A Verdict is a grader's answer.
type Verdict struct {
	// Criterion is filled in for a [Grader].
	Criterion string
	Holds     bool
	Reason    string
	// Evidence holds lines of the call. A model's is checked against the transcript, and a [Grader]'s is not.
	Evidence []string
}

// EvalOptions need a Model or a Caller. Models, callers and graders serve several calls at once.
type EvalOptions struct {
	// Model is the agent's, and by default the caller's and the judge's. Without it
	// the agent says its fixed lines, and takes no prompt edge.
	Model, CallerModel, JudgeModel nodes.Model
	// Caller and Grader take the place of those two models.
	Caller Caller
	Grader Grader
	// Flow replaces the flow that each case names. Retell's test cases need it.
	Flow *flow.Flow
	// RulesFile is the path of more rules.
	RulesFile string
	// Variables, Runs and MinPass, a percentage of the runs, beat each case's own.
	Variables map[string]string
	Runs      int
	MinPass   float64
	// Parallel is the number of calls at once, 4 by default.
	Parallel int
	// SaveDir gets a scenario and a golden for each failed run.
	SaveDir string
}

// An EvalResult is how one case came out.
type EvalResult struct {
	Name   string
	Passed bool
	// Err says why the case could not run, or did not finish.
	Err      error
	Warnings flow.Problems
	// Share, from 0 to 1, is that of the runs that passed, and Interval its 95% Wilson interval.
	Share    float64
	Interval [2]float64
	Tokens   int
	Runs     []Run
	// Report is what callflow eval prints for the case.
	Report string
}

// A Run is one call of an eval. It passed if it has neither Failures nor an Err.
type Run struct {
	Failures flow.Problems
	// Err is a failure of a model, the caller or the grader. Its case does not pass.
	Err      error
	Verdicts []Verdict
	Call     Call
	// Saved is the path of the run's scenario, if one was written.
	Saved string
}

// Evals runs the eval at path, or each one below it, as callflow eval does. The error is for
// bad options, a path with no eval, a run that could not be saved, or a context that has
// ended. In the last two cases the results come with it.
func Evals(ctx context.Context, path string, options EvalOptions) (results []EvalResult, err error) {
	rules, err := loadRules(options.RulesFile)
	if err != nil {
		return nil, err
	}
	cases, err := (&eval.Loader{Flow: options.Flow, Rules: rules}).Load(path)
	if err != nil {
		return nil, err
	}
	report, err := eval.Evaluate(ctx, cases, eval.Options{
		Model: options.Model, CallerModel: options.CallerModel, JudgeModel: options.JudgeModel,
		Caller: eval.Caller(options.Caller), Grader: options.Grader.internal(),
		Variables: options.Variables, Runs: options.Runs, MinPass: options.MinPass, Parallel: options.Parallel, SaveDir: options.SaveDir,
	})
	if report == nil {
		return nil, err
	}
	for i, result := range report.Cases {
		results = append(results, evalResultOf(cases[i], result))
	}
	return results, err
}

func (grade Grader) internal() eval.Grader {
	if grade == nil {
		return nil
	}
	return func(ctx context.Context, criterion string, call eval.Call) (eval.Verdict, error) {
		verdict, err := grade(ctx, criterion, Call(call))
		return eval.Verdict(verdict), err
	}
}

func evalResultOf(c *eval.Case, r *eval.Result) EvalResult {
	result := EvalResult{
		Name: r.Name, Passed: r.Status == eval.Passed, Err: c.Err, Warnings: c.Warnings,
		Share: r.Share, Interval: r.Interval, Tokens: r.Tokens.Total, Report: r.Describe(false),
	}
	if result.Err == nil {
		result.Err = errorOf(r.Error)
	}
	for _, run := range r.Runs {
		own := Run{Failures: run.Failures, Err: errorOf(run.Error), Call: Call(run.Call), Saved: run.Saved}
		for _, verdict := range run.Verdicts {
			own.Verdicts = append(own.Verdicts, Verdict(verdict))
		}
		result.Runs = append(result.Runs, own)
	}
	return result
}

func errorOf(message string) error {
	if message == "" {
		return nil
	}
	return errors.New(message)
}
