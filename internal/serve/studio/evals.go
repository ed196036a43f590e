package studio

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/verify/eval"
	"github.com/callflow/callflow/internal/verify/scenario"
)

const (
	evalJob = "evals"
	// maxEvalRuns bounds the calls of one click, which cost tokens and are kept in memory.
	maxEvalRuns = 2000
)

func (s *studio) evalRoutes() routes {
	return routes{
		"GET /studio/api/agents/{agent}/evals":           s.showEvals,
		"POST /studio/api/agents/{agent}/evals":          s.createEval,
		"POST /studio/api/agents/{agent}/evals/runs":     s.startEvals,
		"DELETE /studio/api/agents/{agent}/evals/runs":   s.stopEvals,
		"GET /studio/api/agents/{agent}/evals/run":       s.showEvalRun,
		"POST /studio/api/agents/{agent}/evals/scenario": s.saveEvalRun,
	}
}

// An evalOutcome is an eval's latest result, and the agent as it was then.
type evalOutcome struct {
	*eval.Result
	agent *agents.Agent
}

// evalOutcomes are by the path of each eval.
type evalOutcomes map[string]evalOutcome

func outcomesIn(state jobState) evalOutcomes {
	outcomes, _ := state.result.(evalOutcomes) // there are none before the first run
	return outcomes
}

// evalsOf loads the agent's evals in the flows folder. If the flow has errors, each says so.
func (s *studio) evalsOf(agent *agents.Agent) ([]*eval.Case, error) {
	paths, err := scenario.FindFiles([]string{s.folder()}, eval.IsFile)
	if err == nil {
		paths, err = belongingTo(agent, paths)
	}
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	var loader eval.Loader
	if !agent.Broken {
		loader.Flow = agent.Flow
	}
	return loader.Load(paths...)
}

func (s *studio) startEvals(w http.ResponseWriter, r *http.Request) (any, error) {
	var request struct {
		// File picks one eval, and Runs beats what the files say.
		File string `json:"file"`
		Runs int    `json:"runs"`
	}
	if err := api.Read(w, r, &request); err != nil {
		return nil, err
	}
	agent, err := s.runnableOf(r)
	if err != nil {
		return nil, err
	}
	cases, err := s.evalsOf(agent)
	if err != nil {
		return nil, err
	}
	cases = slices.DeleteFunc(cases, func(c *eval.Case) bool { return request.File != "" && s.shownPath(c.File) != request.File })
	options := eval.Options{Model: s.Model, Runs: request.Runs}
	switch {
	case s.Model == nil:
		return nil, errNoModel
	case len(cases) == 0:
		return nil, notFound("the agent has no such eval")
	case request.Runs < 0 || request.Runs > eval.MaxRuns:
		return nil, api.Invalid("an eval has from 1 to %d runs", eval.MaxRuns)
	case options.CountRuns(cases) > maxEvalRuns:
		return nil, refused("these are more than %d runs; use callflow eval for so many", maxEvalRuns)
	}
	if err := s.jobs.start(jobKeyOf(r, evalJob), func(ctx context.Context, j *job) error {
		options.Progress = j.tell
		options.Finished = func(result *eval.Result) {
			if !result.Unstarted() {
				outcomes := evalOutcomes{}
				maps.Copy(outcomes, outcomesIn(j.now()))
				outcomes[result.Name] = evalOutcome{result, agent}
				j.keep(outcomes)
			}
		}
		_, err := eval.Evaluate(ctx, cases, options)
		return err
	}); err != nil {
		return nil, err
	}
	return s.showEvals(w, r)
}

func (s *studio) stopEvals(w http.ResponseWriter, r *http.Request) (any, error) {
	s.jobs.stop(jobKeyOf(r, evalJob))
	return s.showEvals(w, r)
}

// evalRunOf returns the run that a request's query names.
func (s *studio) evalRunOf(r *http.Request) (evalOutcome, *eval.Run, error) {
	for name, outcome := range outcomesIn(s.jobs.get(jobKeyOf(r, evalJob)).now()) {
		for _, run := range outcome.Runs {
			if s.shownPath(name) == r.URL.Query().Get("file") && strconv.Itoa(run.Number) == r.URL.Query().Get("run") {
				return outcome, run, nil
			}
		}
	}
	return evalOutcome{}, nil, notFound("the server no longer has this run; run the eval again")
}

func (s *studio) saveEvalRun(_ http.ResponseWriter, r *http.Request) (any, error) {
	outcome, run, err := s.evalRunOf(r)
	if err != nil {
		return nil, err
	}
	agent, err := s.runnableOf(r)
	switch {
	case err != nil:
		return nil, err
	case agent.Version != outcome.agent.Version:
		return nil, refused("the flow has changed since this run; run the eval again")
	case len(run.Failures) == 0:
		return nil, refused("only a run that failed is saved")
	}
	file, err := s.createScenario(agent, scenarioName{suggested: outcome.StemOf(run)}, func(path string) error {
		return outcome.SaveRun(r.Context(), run, path)
	})
	return savedCall{File: file}, err
}
