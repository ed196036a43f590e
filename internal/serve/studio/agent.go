package studio

import (
	"net/http"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

func (s *studio) agentRoutes() routes {
	return routes{
		"GET /studio/api/agents":                    s.listAgents,
		"GET /studio/api/agents/{agent}":            s.showAgent,
		"PATCH /studio/api/agents/{agent}":          s.editAgent,
		"POST /studio/api/agents/{agent}/review":    s.reviewEdit,
		"GET /studio/api/agents/{agent}/source":     s.showSource,
		"POST /studio/api/agents/{agent}/mcp-tools": s.listServerTools,
	}
}

type agentSummary struct {
	ID       string `json:"id"`
	File     string `json:"file"`
	Version  string `json:"version"`
	Kind     string `json:"kind"`
	Nodes    int    `json:"nodes"`
	Errors   int    `json:"errors"`
	Warnings int    `json:"warnings"`
}

// listAgents is what an open page polls, so it reads no file that loaded.
func (s *studio) listAgents(_ http.ResponseWriter, r *http.Request) (any, error) {
	summaries := []agentSummary{}
	for _, agent := range s.Agents.List() {
		now := &snapshot{agent: agent, version: agent.Version, flow: agent.Flow}
		if agent.Broken {
			var err error
			now, err = readSnapshot(agent)
			if err != nil {
				now = &snapshot{agent: agent, faults: agent.Problems}
			}
		}
		summary := agentSummary{ID: agent.ID, File: s.shownPath(agent.Path), Version: now.version}
		if now.flow != nil {
			summary.Kind = "Flow"
			summary.Nodes = len(graph.Of(now.flow).Nodes)
			if graph.Of(now.flow).PromptAgent {
				summary.Kind = "Prompt agent"
			}
		}
		report, err := s.findings.of(r.Context(), now)
		if err != nil {
			return nil, err
		}
		for _, problem := range report.Problems {
			if problem.Severity == document.Error {
				summary.Errors++
			} else {
				summary.Warnings++
			}
		}
		summaries = append(summaries, summary)
	}
	return map[string]any{"agents": summaries, "model": s.Model != nil, "numbering": s.vaults.numbering}, nil
}

type agentView struct {
	ID      string `json:"id"`
	File    string `json:"file"`
	Version string `json:"version"`
	Broken  bool   `json:"broken"`
	// Numbering goes back with an edit, whose marks are of no use after a restart.
	Numbering string `json:"numbering"`
	// Source is the whole file, masked. Paths lead into it.
	Source   *document.Node `json:"source"`
	Problems flow.Problems  `json:"problems"`
	Inputs   []string       `json:"inputs"`
	drawing
}

func (s *studio) snapshotOf(r *http.Request) (*snapshot, error) {
	agent, err := s.agentOf(r)
	if err != nil {
		return nil, err
	}
	return readSnapshot(agent)
}

func (s *studio) showAgent(_ http.ResponseWriter, r *http.Request) (any, error) {
	now, err := s.snapshotOf(r)
	if err != nil {
		return nil, err
	}
	report, err := s.findings.of(r.Context(), now)
	if err != nil {
		return nil, err
	}
	view := agentView{
		ID: now.agent.ID, File: s.shownPath(now.agent.Path), Version: now.version, Broken: now.flow == nil,
		Numbering: s.vaults.numbering, Inputs: []string{}, drawing: drawing{Nodes: []nodeView{}, Edges: []edgeView{}},
	}
	m := s.maskOf(now)
	view.Problems = s.shownProblems(m.hide, report.Problems)
	if m == nil {
		return view, nil
	}
	view.Source = m.shown
	view.draw(now, m)
	for _, name := range report.Inputs {
		if _, given := s.Variables[name]; !given {
			view.Inputs = append(view.Inputs, name)
		}
	}
	return view, nil
}

// shownProblems masks a copy of the problems, and names their files as the page does.
func (s *studio) shownProblems(hide func(string) string, problems flow.Problems) flow.Problems {
	shown := append(flow.Problems{}, problems...)
	for i := range shown {
		problem := &shown[i]
		problem.File = s.shownPath(problem.File)
		problem.Message = hide(problem.Message)
	}
	return shown
}
