package studio

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/verify/scenario"
)

// longestName is in letters, which take up to four of the 255 bytes in a file's name.
const longestName = 55

// scenariosOf returns the agent's scenarios in the flows folder.
func (s *studio) scenariosOf(agent *agents.Agent) ([]string, error) {
	paths, err := scenario.Find(s.folder())
	if err != nil {
		return nil, err
	}
	return belongingTo(agent, paths)
}

// belongingTo keeps the tests that name the agent's flow, and those beside it that name none, so that they show as failed.
func belongingTo(agent *agents.Agent, paths []string) ([]string, error) {
	own, err := os.Stat(agent.Path)
	return slices.DeleteFunc(paths, func(path string) bool {
		named := scenario.FlowNamedIn(path)
		if named == "" {
			return filepath.Dir(path) != filepath.Dir(agent.Path)
		}
		other, err := os.Stat(named)
		return err != nil || !os.SameFile(own, other)
	}), err
}

// scenarioFolder returns where the agent's other scenarios are, or else its flow.
func (s *studio) scenarioFolder(agent *agents.Agent) (string, error) {
	others, err := s.scenariosOf(agent)
	if err != nil {
		return "", err
	}
	folder := filepath.Dir(append(others, agent.Path)[0])
	_, err = s.inside(folder)
	return folder, err
}

// A scenarioName is what a person has typed, or else a suggestion, which gets a number if it is taken.
type scenarioName struct{ typed, suggested string }

func (name scenarioName) in(folder, suffix string) (string, error) {
	if name.typed == "" {
		return scenario.FreePath(folder, cmp.Or(scenario.Stem(name.suggested, longestName), "call")), nil
	}
	stem := scenario.Stem(name.typed, len(name.typed))
	if length := len([]rune(stem)); length == 0 || length > longestName {
		return "", refused("a name needs from 1 to %d letters or digits", longestName)
	}
	path := filepath.Join(folder, stem+suffix)
	if scenario.CheckFree(path) != nil {
		return "", api.Errorf(http.StatusConflict, "name_taken", "the name %s is taken; choose another", stem)
	}
	return path, nil
}

// createScenario gives save a free path among the agent's scenarios, and returns it as the page shows it.
func (s *studio) createScenario(agent *agents.Agent, name scenarioName, save func(path string) error) (string, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	folder, err := s.scenarioFolder(agent)
	if err != nil {
		return "", err
	}
	path, err := name.in(folder, scenario.Suffix)
	if err != nil {
		return "", err
	}
	if err := save(path); err != nil {
		_ = os.Remove(path) // the name was free, and a scenario with no golden would fail the tests
		return "", refused("the call cannot be saved: %v", err)
	}
	return s.shownPath(path), nil
}

// writeScenario is createScenario for a script of the agent's flow as it is now.
func (s *studio) writeScenario(ctx context.Context, agent *agents.Agent, name scenarioName, script *scenario.Scenario) (string, error) {
	return s.createScenario(agent, name, func(path string) error { return scenario.Save(ctx, path, script, agent.Flow, agent.Path) })
}
