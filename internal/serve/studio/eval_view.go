package studio

import (
	"net/http"

	"github.com/callflow/callflow/internal/verify/eval"
)

type evalsView struct {
	jobState
	Evals []evalView `json:"evals"`
	// Scenarios are those whose mocks a new eval can take.
	Scenarios []string `json:"scenarios"`
}

type evalView struct {
	File        string `json:"file"`
	Description string `json:"description"`
	Caller      string `json:"caller"`
	// Fault says why the eval cannot run.
	Fault    string          `json:"fault,omitempty"`
	Warnings []string        `json:"warnings"`
	Result   *evalResultView `json:"result,omitempty"`
}

type evalResultView struct {
	Status string `json:"status"`
	// Version is that of the flow which it ran on.
	Version  string     `json:"version"`
	Interval [2]float64 `json:"interval"`
	MinPass  float64    `json:"minPass"`
	Tokens   int        `json:"tokens"`
	Findings []string   `json:"findings"`
	Runs     []runBrief `json:"runs"`
}

type runBrief struct {
	Number int    `json:"number"`
	Status string `json:"status"`
}

func (s *studio) showEvals(_ http.ResponseWriter, r *http.Request) (any, error) {
	agent, err := s.agentOf(r)
	if err != nil {
		return nil, err
	}
	cases, err := s.evalsOf(agent)
	if err != nil {
		return nil, err
	}
	view := evalsView{s.jobs.get(jobKeyOf(r, evalJob)).now(), []evalView{}, []string{}}
	if !view.Running { // the page asks often while it is, and then offers no new eval
		paths, _ := s.scenariosOf(agent) // an eval can do without
		for _, path := range paths {
			view.Scenarios = append(view.Scenarios, s.shownPath(path))
		}
	}
	for _, c := range cases {
		each := evalView{File: s.shownPath(c.Name), Warnings: []string{}}
		each.Description, each.Caller = c.Brief()
		if c.Err != nil {
			each.Fault = s.shownText(c.Err.Error())
		} else if outcome, ran := outcomesIn(view.jobState)[c.Name]; ran && len(outcome.Runs) > 0 {
			each.Result = s.evalResultView(outcome)
		}
		for _, warning := range c.Warnings {
			each.Warnings = append(each.Warnings, warning.Message)
		}
		view.Evals = append(view.Evals, each)
	}
	return view, nil
}

func (s *studio) evalResultView(outcome evalOutcome) *evalResultView {
	view := &evalResultView{
		Status: outcome.Status, Version: outcome.agent.Version, Interval: outcome.Interval, MinPass: outcome.MinPass,
		Tokens: outcome.Tokens.Total, Findings: []string{},
	}
	for _, finding := range outcome.Findings() {
		view.Findings = append(view.Findings, s.shownText(finding))
	}
	for _, run := range outcome.Runs {
		view.Runs = append(view.Runs, runBrief{run.Number, run.Status})
	}
	return view
}

type evalRunView struct {
	trace
	Status string `json:"status"`
	Error  string `json:"error,omitempty"`
	// Failures leave out the judge's, which are among the Verdicts.
	Failures []string       `json:"failures"`
	Verdicts []eval.Verdict `json:"verdicts"`
}

func (s *studio) showEvalRun(_ http.ResponseWriter, r *http.Request) (any, error) {
	outcome, run, err := s.evalRunOf(r)
	if err != nil {
		return nil, err
	}
	view := evalRunView{
		trace: newTrace(outcome.agent.Flow, run.Options()), Status: run.Status, Error: s.shownText(run.Error),
		Failures: []string{}, Verdicts: append([]eval.Verdict{}, run.Verdicts...),
	}
	view.add(run.Events())
	for _, failure := range run.Failures {
		if failure.Code != eval.CodeJudgedFalse {
			view.Failures = append(view.Failures, failure.Message)
		}
	}
	return view, nil
}
