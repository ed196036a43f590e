package studio

import (
	"context"
	"maps"
	"net/http"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/coverage"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

func (s *studio) scenarioRoutes() routes {
	all := routes{
		"GET /studio/api/agents/{agent}/scenarios":         s.runScenarios,
		"POST /studio/api/agents/{agent}/scenarios/accept": s.acceptScenarios,
		"POST /studio/api/agents/{agent}/scenarios/rename": s.renameScenario,
		"POST /studio/api/agents/{agent}/scenarios/delete": s.deleteScenario,
	}
	maps.Copy(all, s.generationRoutes())
	maps.Copy(all, s.evalRoutes())
	return all
}

type scenarioView struct {
	trace
	File        string `json:"file"`
	Description string `json:"description,omitempty"`
	Passed      bool   `json:"passed"`
	Failure     string `json:"failure,omitempty"`
	// A scenario that fails has what accepting it would do, or else why it cannot be accepted.
	Accept   *acceptance `json:"accept,omitempty"`
	Obstacle string      `json:"obstacle,omitempty"`
}

// A coverageView has the keys of the edges that count, and how much is proved unreachable.
type coverageView struct {
	Covered []string `json:"covered"`
	Missing []string `json:"missing"`
	// MissingFailures counts the tools that fail in no scenario.
	MissingFailures int `json:"missingFailures"`
	Unreachable     struct {
		Nodes int `json:"nodes"`
		Edges int `json:"edges"`
	} `json:"unreachable"`
	OverBudget bool `json:"over_budget"`
}

// verifyScenarios plays the agent's scenarios, and returns what those that pass cover.
func (s *studio) verifyScenarios(ctx context.Context, agent *agents.Agent, each func(path string, outcome scenario.Outcome)) (*coverage.Set, error) {
	paths, err := s.scenariosOf(agent)
	if err != nil {
		return nil, err
	}
	var suite scenario.Suite
	covered := coverage.Set{Reachable: s.reaches.of}
	for _, path := range paths {
		outcome := suite.Verify(ctx, path, scenario.Options{}, false)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if outcome.Err == nil {
			covered.Add(agent.Flow, outcome.Result.Events)
		}
		each(path, outcome)
	}
	return &covered, nil
}

func (s *studio) runScenarios(_ http.ResponseWriter, r *http.Request) (any, error) {
	agent, err := s.agentOf(r)
	if err != nil {
		return nil, err
	}
	views := []scenarioView{}
	covered, err := s.verifyScenarios(r.Context(), agent, func(path string, outcome scenario.Outcome) {
		views = append(views, s.scenarioView(r.Context(), path, outcome))
	})
	if err != nil {
		return nil, err
	}
	shown, err := coverageViewOf(r.Context(), agent, covered)
	return map[string]any{"scenarios": views, "coverage": shown}, err
}

func (s *studio) scenarioView(ctx context.Context, path string, outcome scenario.Outcome) scenarioView {
	view := scenarioView{trace: newTrace(nil, interpreter.Options{}), File: s.shownPath(path), Passed: outcome.Err == nil}
	if outcome.Err != nil {
		view.Failure = s.shownText(outcome.Err.Error())
	}
	call := outcome.Result
	if call == nil {
		return view
	}
	view.Description = outcome.Description
	if !view.Passed {
		var err error
		view.Accept, err = acceptanceOf(ctx, outcome.Flow, path)
		if err != nil {
			view.Obstacle = s.shownText(err.Error())
		} else {
			call = view.Accept.Call
		}
	}
	view.trace = newTrace(outcome.Flow, call.Options)
	view.add(call.Events)
	return view
}

func coverageViewOf(ctx context.Context, agent *agents.Agent, covered *coverage.Set) (coverageView, error) {
	shown := coverageView{Covered: []string{}, Missing: []string{}}
	if agent.Broken {
		return shown, nil
	}
	counts, err := covered.Of(ctx, agent.Flow, analysis.Options{})
	if err != nil {
		return shown, err
	}
	report := counts.Report()
	shown.MissingFailures = len(report.ToolFailures.Missing)
	shown.Unreachable.Nodes = len(report.Nodes.Unreachable)
	shown.Unreachable.Edges = len(report.Unreachable)
	shown.OverBudget = report.OverBudget
	for _, edge := range counts.Reach.Edges {
		if counts.Edges[edge.Key] > 0 {
			shown.Covered = append(shown.Covered, edge.Key)
		} else {
			shown.Missing = append(shown.Missing, edge.Key)
		}
	}
	return shown, nil
}
