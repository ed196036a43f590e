package studio

import (
	"net/http"
	"path/filepath"

	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/verify/eval"
	"github.com/callflow/callflow/internal/verify/scenario"
)

// createEval writes an eval with a caller and statements for the judge. It takes
// the mocks and variables of a scenario, if one is named, since an eval runs no real tool.
func (s *studio) createEval(w http.ResponseWriter, r *http.Request) (any, error) {
	var request struct {
		Name   string   `json:"name"`
		Caller string   `json:"caller"`
		Judge  []string `json:"judge"`
		Like   string   `json:"like"`
	}
	if err := api.Read(w, r, &request); err != nil {
		return nil, err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	agent, err := s.runnableOf(r)
	if err != nil {
		return nil, err
	}
	folder, err := s.scenarioFolder(agent)
	if err != nil {
		return nil, err
	}
	stem, err := stemOf(request.Name)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(folder, stem+eval.Suffix)
	if exists(path) {
		return nil, nameTaken("there is an eval %q already", stem)
	}
	draft := eval.Draft{Caller: request.Caller, Judge: request.Judge}
	if request.Like != "" {
		like, err := s.scenarioAt(agent, request.Like)
		if err != nil {
			return nil, err
		}
		draft.Like, err = scenario.Load(like)
		if err != nil {
			return nil, refused("%s", s.shownText(err.Error()))
		}
	}
	if err := draft.Save(path, agent.Flow); err != nil {
		return nil, refused("%s", s.shownText(err.Error()))
	}
	return map[string]string{"file": s.shownPath(path)}, nil
}
