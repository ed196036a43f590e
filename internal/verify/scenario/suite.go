package scenario

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/verify/golden"
)

var fileName = regexp.MustCompile(`(?i)^[^.].*\.scenario\.(ya?ml|json)$`)

// Find returns the scenarios below the paths, in order and once each. A path
// may itself be a scenario. Hidden folders and node_modules are passed over.
func Find(paths ...string) ([]string, error) {
	return FindFiles(paths, func(path string) bool { return fileName.MatchString(filepath.Base(path)) })
}

// FindFiles is [Find] for the files that wanted accepts.
func FindFiles(paths []string, wanted func(path string) bool) ([]string, error) {
	var found []string
	seen := map[string]bool{}
	add := func(path string) {
		if absolute, _ := filepath.Abs(path); !seen[absolute] {
			seen[absolute] = true
			found = append(found, filepath.Clean(path))
		}
	}
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			add(root)
			continue
		}
		files, err := disk.Find(root, wanted)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			add(file)
		}
	}
	return found, nil
}

// A Suite loads each flow once for all of its scenarios. It is not safe for concurrent use.
type Suite struct{ flows map[string]*flow.Flow }

// Open loads a scenario and its flow.
func (suite *Suite) Open(path string) (*Scenario, *flow.Flow, error) {
	s, err := Load(path)
	if err != nil {
		return nil, nil, err
	}
	f, err := suite.FlowOf(s)
	if err != nil {
		return nil, nil, err
	}
	return s, f, nil
}

// FlowOf loads the flow that a scenario names.
func (suite *Suite) FlowOf(s *Scenario) (*flow.Flow, error) {
	key, err := filepath.Abs(s.FlowPath())
	if f := suite.flows[key]; f != nil || err != nil {
		return f, err
	}
	f, err := flow.Load(s.FlowPath())
	if unread, ok := errors.AsType[*fs.PathError](err); ok {
		err = flow.Problems{{
			File: s.File, Line: s.flowPos.Line, Column: s.flowPos.Column, Severity: document.Error, Code: "no-flow",
			Message: fmt.Sprintf("cannot read the flow %s: %v; its path is relative to this file", s.FlowPath(), unread.Err),
		}}
	}
	if err != nil {
		return nil, err
	}
	if suite.flows == nil {
		suite.flows = map[string]*flow.Flow{}
	}
	suite.flows[key] = f
	return f, nil
}

// FlowNamedIn returns the path of the flow that a scenario or an eval names, whatever else is wrong with it, or "".
func FlowNamedIn(path string) string {
	data, _ := document.ReadFile(disk.Open, path) // what cannot be read names nothing
	named := Scenario{File: path, Flow: (&document.Reader{File: path}).Parse(data).Get("flow").String()}
	if named.Flow == "" {
		return ""
	}
	return named.FlowPath()
}

// FlowBehind returns the flow of a scenario that does not load, or nil if the flow does not either.
func (suite *Suite) FlowBehind(path string) *flow.Flow {
	f, _ := suite.FlowOf(&Scenario{Flow: FlowNamedIn(path)}) // the scenario's own error says why
	return f
}

// An Outcome is a scenario's test against its golden.
type Outcome struct {
	// Flow and Result are nil if a file could not be loaded.
	Flow   *flow.Flow
	Result *Result
	// Description is the scenario's own.
	Description string
	// Err is why the test failed.
	Err error
	// Stale says that writing the golden anew would mend it, and Updated that it was written.
	Stale, Updated bool
	// Tallies come from an audit.
	Tallies []Tally
}

// Verify plays a scenario and compares the call with its golden. With update it
// writes the golden instead, unless the scenario itself failed.
func (suite *Suite) Verify(ctx context.Context, path string, options Options, update bool) Outcome {
	s, f, err := suite.Open(path)
	if err != nil {
		return Outcome{Err: err}
	}
	outcome := Outcome{Flow: f, Description: s.Description, Result: Play(ctx, f, s, options)}
	outcome.Err = outcome.Result.Err()
	if outcome.Err != nil {
		return outcome
	}
	file, got := golden.PathOf(path), golden.Render(f, outcome.Result.Events)
	stored, err := os.ReadFile(file)
	missing, diff := errors.Is(err, fs.ErrNotExist), ""
	if err == nil {
		diff, err = golden.Compare(stored, got)
	}
	switch {
	case err != nil && !missing:
		outcome.Err = fmt.Errorf("%s: %w", file, err)
	case !missing && diff == "" && (!update || golden.Current(stored, got)):
	case update:
		outcome.Err = disk.Write(file, got, 0o666)
		outcome.Updated = outcome.Err == nil
	case missing:
		outcome.Err = fmt.Errorf("the golden %s is missing", file)
		outcome.Stale = true
	default:
		outcome.Err = fmt.Errorf("the call differs from %s:\n%s", file, strings.TrimSuffix(diff, "\n"))
		outcome.Stale = true
	}
	return outcome
}
