package sim

import (
	"context"
	"fmt"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/scenario"
)

// ScenarioOptions may be left empty.
type ScenarioOptions struct {
	// Variables beat each scenario's own.
	Variables map[string]string
	// Update writes the goldens that are missing or differ.
	Update bool
}

// A ScenarioResult is one scenario's test against its golden.
type ScenarioResult struct {
	File string
	// Err is nil if it passed.
	Err      error
	Warnings flow.Problems
	Call     Call
}

// Scenarios plays the scenario at path, or each one below it, as callflow test does.
// The error is for a path with no scenario, or a context that has ended.
func Scenarios(ctx context.Context, path string, options ScenarioOptions) (results []ScenarioResult, err error) {
	files, err := findScenarios(path)
	if err != nil {
		return nil, err
	}
	var suite scenario.Suite
	for _, file := range files {
		outcome := suite.Verify(ctx, file, scenario.Options{Variables: options.Variables}, options.Update)
		if ctx.Err() != nil {
			return results, context.Cause(ctx)
		}
		result := ScenarioResult{File: file, Err: outcome.Err}
		if played := outcome.Result; played != nil {
			result.Warnings = played.Warnings
			result.Call = callOf(outcome.Flow, played.Session, played.Events)
		}
		results = append(results, result)
	}
	return results, nil
}

func findScenarios(path string) ([]string, error) {
	files, err := scenario.Find(path)
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("there is no *%s below %s", scenario.Suffix, path)
	}
	return files, err
}
