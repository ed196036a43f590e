package studio

import (
	"cmp"
	"context"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/generate"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/internal/verify/utterance"
	"github.com/callflow/callflow/nodes"
)

const generationJob = "generation"

func (s *studio) generationRoutes() routes {
	return routes{
		"GET /studio/api/agents/{agent}/generation":    s.showGeneration,
		"POST /studio/api/agents/{agent}/generation":   s.startGeneration,
		"DELETE /studio/api/agents/{agent}/generation": s.stopGeneration,
	}
}

type generated struct {
	Written []string `json:"written"`
	// Undecided is what no call was found for, and no proof against.
	Undecided []analysis.Miss `json:"undecided"`
	// Unworded counts the caller's lines that a model was asked for in vain.
	Unworded int `json:"unworded"`
}

type generationView struct {
	jobState
	Result *generated `json:"result,omitempty"`
}

func (s *studio) showGeneration(_ http.ResponseWriter, r *http.Request) (any, error) {
	view := generationView{jobState: s.jobs.get(jobKeyOf(r, generationJob)).now()}
	view.Progress, view.Error = s.shownText(view.Progress), s.shownText(view.Error)
	if !view.Running {
		view.Result, _ = view.result.(*generated) // there is none before the first
	}
	return view, nil
}

func (s *studio) stopGeneration(w http.ResponseWriter, r *http.Request) (any, error) {
	s.jobs.stop(jobKeyOf(r, generationJob))
	return s.showGeneration(w, r)
}

func (s *studio) startGeneration(w http.ResponseWriter, r *http.Request) (any, error) {
	var request struct {
		// Words has the model write what the caller says.
		Words bool `json:"words"`
	}
	if err := api.Read(w, r, &request); err != nil {
		return nil, err
	}
	agent, err := s.runnableOf(r)
	if err != nil {
		return nil, err
	}
	var model nodes.Model
	if request.Words && s.Model == nil {
		return nil, errNoModel
	} else if request.Words {
		model = s.Model
	}
	if err := s.jobs.start(jobKeyOf(r, generationJob), func(ctx context.Context, j *job) error {
		result, err := s.generateMissing(ctx, agent, model, j.tell)
		j.keep(result)
		return err
	}); err != nil {
		return nil, err
	}
	return s.showGeneration(w, r)
}

// generateMissing adds scenarios for what no passing one covers.
func (s *studio) generateMissing(ctx context.Context, agent *agents.Agent, model nodes.Model, progress func(string)) (*generated, error) {
	folder, err := s.generatedFolder(agent)
	if err != nil {
		return nil, err
	}
	covered, err := s.verifyScenarios(ctx, agent, func(string, scenario.Outcome) {})
	if err != nil {
		return nil, err
	}
	report, err := generate.Run(ctx, agent.Flow, generate.Options{
		Folder: folder, Model: model, Parallel: generate.DefaultParallel, Progress: progress, Beyond: covered,
	})
	if err != nil {
		return nil, err
	}
	result := &generated{Written: []string{}, Undecided: slices.DeleteFunc(report.Unreached, func(miss analysis.Miss) bool { return miss.Proved })}
	for _, path := range report.Written {
		result.Written = append(result.Written, s.shownPath(path))
	}
	if model != nil {
		result.Unworded = report.Words.Turns - report.Words.Worded
	}
	return result, nil
}

// generatedFolder is that of the agent's scenarios, but never that of its flow, which hundreds of files would bury.
func (s *studio) generatedFolder(agent *agents.Agent) (string, error) {
	folder, err := s.scenarioFolder(agent)
	if err != nil {
		return "", err
	}
	if folder == filepath.Dir(agent.Path) {
		folder = filepath.Join(folder, cmp.Or(scenario.Stem(agent.ID, longestName), "flow")+"-tests")
	}
	for _, path := range []string{folder, filepath.Join(folder, utterance.FileName)} {
		if _, err := s.inside(path); err != nil && exists(path) {
			return "", err
		}
	}
	return folder, nil
}
