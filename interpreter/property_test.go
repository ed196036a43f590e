package interpreter_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/callflow/callflow/flow"
)

func TestRandomCallsOfRandomFlows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := randomFlow(t)
		t.Log(source)
		walkAtRandom(t, parseFlow(t, source), 60)
	})
}

func TestRandomCallsOfRealFlows(t *testing.T) {
	const corpus = "../../shared/corpus"
	expected, err := os.ReadFile(filepath.Join(corpus, "EXPECTED.tsv"))
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("the corpus of real flows is absent")
	} else if err != nil {
		t.Fatal(err)
	}
	walked := 0
	for row := range strings.Lines(string(expected)) {
		if columns := strings.Split(row, "\t"); columns[3] == "loads" {
			walked++
			t.Run(columns[0], func(t *testing.T) {
				f, err := flow.Load(filepath.Join(corpus, columns[0]))
				if err != nil {
					t.Fatal(err)
				}
				rapid.Check(t, func(t *rapid.T) { walkAtRandom(t, f, 40) })
			})
		}
	}
	if walked < 25 {
		t.Errorf("walked %d flows, want 25", walked)
	}
}
