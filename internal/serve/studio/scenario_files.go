package studio

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
)

// longestName is in letters, which take up to four of the 255 bytes in a file's name.
const longestName = 55

var errBadName = refused("a name needs from 1 to %d letters or digits", longestName)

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

// scenarioAt finds one of the agent's scenarios by the name that the page has for it, so no other file can be named.
func (s *studio) scenarioAt(agent *agents.Agent, file string) (string, error) {
	path := filepath.Join(s.folder(), filepath.FromSlash(file))
	paths, err := scenario.Find(s.folder())
	if err != nil {
		return "", err
	}
	paths, err = belongingTo(agent, slices.DeleteFunc(paths, func(other string) bool { return other != path }))
	if err == nil && len(paths) == 0 {
		err = notFound("the agent has no scenario %.200q", file)
	}
	return path, err
}

// shownText returns a message with its paths as they are seen from the flows folder.
func (s *studio) shownText(text string) string {
	return strings.ReplaceAll(text, filepath.Clean(s.folder())+string(filepath.Separator), "")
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
	stem, err := stemOf(name.typed)
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, stem+suffix)
	if scenario.CheckFree(path) != nil {
		return "", nameTaken("there is a scenario %q already", stem)
	}
	return path, nil
}

func stemOf(typed string) (string, error) {
	stem := scenario.Stem(typed, len(typed))
	if length := len([]rune(stem)); length == 0 || length > longestName {
		return "", errBadName
	}
	return stem, nil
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

// overwriteScenario writes a scenario and its golden anew, unless either is a link that leads outside.
func (s *studio) overwriteScenario(path string, script, transcript []byte) error {
	if err := s.checkPair(path); err != nil {
		return err
	}
	if old, err := os.ReadFile(path); err != nil || !bytes.Equal(old, script) {
		if err := disk.Write(path, script, 0o666); err != nil {
			return err
		}
	}
	return disk.Write(golden.PathOf(path), transcript, 0o666)
}

func (s *studio) checkPair(path string) error {
	for _, file := range pairOf(path) {
		if _, err := s.inside(file); err != nil {
			return err
		}
	}
	return nil
}

// pairOf returns a scenario's file, and its golden if it has one.
func pairOf(path string) []string {
	if !exists(golden.PathOf(path)) {
		return []string{path}
	}
	return []string{path, golden.PathOf(path)}
}

// exists is true of a link too, wherever it leads.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
