package studio

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/verify/golden"
)

type scenarioRequest struct {
	File string `json:"file"`
	Name string `json:"name"`
}

// changeScenario gives change the path of the scenario that a request names, while nothing else is written.
func (s *studio) changeScenario(w http.ResponseWriter, r *http.Request, change func(path, name string) (now string, err error)) (any, error) {
	var request scenarioRequest
	if err := api.Read(w, r, &request); err != nil {
		return nil, err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	agent, err := s.agentOf(r)
	if err != nil {
		return nil, err
	}
	path, err := s.scenarioAt(agent, request.File)
	if err != nil {
		return nil, err
	}
	if _, err := s.inside(filepath.Dir(path)); err != nil {
		return nil, err
	}
	path, err = change(path, request.Name)
	return map[string]string{"file": s.shownPath(path)}, err
}

// renameScenario stays in the folder, since a scenario names its flow from there.
func (s *studio) renameScenario(w http.ResponseWriter, r *http.Request) (any, error) {
	return s.changeScenario(w, r, func(path, name string) (string, error) {
		if strings.TrimSpace(name) == "" {
			return "", errBadName
		}
		next, err := scenarioName{typed: name}.in(filepath.Dir(path), ".scenario"+filepath.Ext(path))
		if err != nil {
			return "", err
		}
		if err := os.Rename(path, next); err != nil {
			return "", err
		}
		if err := os.Rename(golden.PathOf(path), golden.PathOf(next)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", errors.Join(err, os.Rename(next, path))
		}
		return next, nil
	})
}

func (s *studio) deleteScenario(w http.ResponseWriter, r *http.Request) (any, error) {
	return s.changeScenario(w, r, func(path, _ string) (string, error) {
		for _, file := range pairOf(path) {
			if err := os.Remove(file); err != nil {
				return "", err
			}
		}
		return path, nil
	})
}
