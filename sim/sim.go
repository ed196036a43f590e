// Package sim tests flows from Go, as the commands do: [Scenarios], [Evals], [Check]
// and [Replay] return their results, and [Test] runs scenarios under go test.
// None of them runs a real tool.
package sim

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
)

// Test runs each NAME.scenario.yaml below dir as a subtest, and compares the
// call with NAME.golden. It reaches no model and no network. With the
// environment variable CALLFLOW_UPDATE=1 it writes the goldens instead.
func Test(t *testing.T, dir string) {
	t.Helper()
	paths, err := findScenarios(dir)
	if err != nil {
		t.Fatal(err)
	}
	var suite scenario.Suite
	update, parent := os.Getenv("CALLFLOW_UPDATE") == "1", t.Name()
	for _, path := range paths {
		name := strings.TrimPrefix(path, filepath.Clean(dir)+string(filepath.Separator))
		t.Run(filepath.ToSlash(strings.TrimSuffix(golden.PathOf(name), ".golden")), func(t *testing.T) {
			t.Helper()
			outcome := suite.Verify(t.Context(), path, scenario.Options{}, update)
			if outcome.Result != nil {
				for _, warning := range outcome.Result.Warnings {
					t.Log(warning)
				}
			}
			switch {
			case outcome.Stale:
				t.Errorf("%v\nIf the call is right, run: CALLFLOW_UPDATE=1 go test -run '^%s$'", outcome.Err, parent)
			case outcome.Err != nil:
				t.Error(outcome.Err)
			}
		})
	}
}
