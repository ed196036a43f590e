package interpreter_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/callflow/callflow/internal/verify/scenario"
)

func TestSmallCases(t *testing.T) {
	paths, _ := filepath.Glob("../../shared/cases/*" + scenario.Suffix) // the pattern is valid
	if len(paths) == 0 && os.Getenv("CI") == "" {
		t.Skip("the small cases are absent")
	} else if len(paths) == 0 {
		t.Fatal("the small cases are absent")
	}
	for _, path := range paths {
		s, f, err := new(scenario.Suite).Open(path)
		if err == nil {
			err = scenario.Play(t.Context(), f, s, scenario.Options{}).Err()
		}
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}
