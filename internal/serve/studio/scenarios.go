package studio

import (
	"net/http"

	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/coverage"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

func (s *studio) scenarioRoutes() routes {
	return routes{
		"GET /studio/api/agents/{agent}/scenarios": s.runScenarios,
	}
}

type scenarioView struct {
	trace
	File    string `json:"file"`
	Passed  bool   `json:"passed"`
	Failure string `json:"failure,omitempty"`
}

// A coverageView has the keys of the edges that count, and how much is proved unreachable.
type coverageView struct {
	Covered     []string `json:"covered"`
	Missing     []string `json:"missing"`
	Unreachable struct {
		Nodes int `json:"nodes"`
		Edges int `json:"edges"`
	} `json:"unreachable"`
	OverBudget bool `json:"over_budget"`
}

func (s *studio) runScenarios(_ http.ResponseWriter, r *http.Request) (any, error) {
	agent, err := s.agentOf(r)
	if err != nil {
		return nil, err
	}
	paths, err := s.scenariosOf(agent)
	if err != nil {
		return nil, err
	}
	var suite scenario.Suite
	var set coverage.Set
	views := []scenarioView{}
	for _, path := range paths {
		outcome := suite.Verify(r.Context(), path, scenario.Options{}, false)
		view := scenarioView{trace: newTrace(nil, interpreter.Options{}), File: s.shownPath(path), Passed: outcome.Err == nil}
		if outcome.Result != nil {
			view.trace = newTrace(outcome.Flow, outcome.Result.Options)
			view.add(outcome.Result.Events)
		}
		if outcome.Err != nil {
			view.Failure = outcome.Err.Error()
		} else {
			set.Add(agent.Flow, outcome.Result.Events)
		}
		views = append(views, view)
	}
	shown := coverageView{Covered: []string{}, Missing: []string{}}
	if !agent.Broken {
		counts, err := set.Of(r.Context(), agent.Flow, analysis.Options{})
		if err != nil {
			return nil, err
		}
		shown.Unreachable.Nodes = len(counts.Reach.Unreachable.Nodes)
		shown.Unreachable.Edges = len(counts.Reach.Unreachable.Edges)
		shown.OverBudget = counts.Report().OverBudget
		for _, edge := range counts.Reach.Edges {
			if counts.Edges[edge.Key] > 0 {
				shown.Covered = append(shown.Covered, edge.Key)
			} else {
				shown.Missing = append(shown.Missing, edge.Key)
			}
		}
	}
	return map[string]any{"scenarios": views, "coverage": shown}, nil
}
