package interpreter_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/callflow/callflow/flow"
	_ "github.com/callflow/callflow/internal/testkit/seedtest"
)

// countWalks sets how many walks a test takes, unless -rapid.checks does.
func countWalks(t *testing.T, checks string) {
	if option := flag.Lookup("rapid.checks"); option.Value.String() == option.DefValue {
		if err := option.Value.Set(checks); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = option.Value.Set(option.DefValue) })
	}
}

func TestRandomCallsOfRandomFlows(t *testing.T) {
	countWalks(t, "300")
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
	countWalks(t, "8")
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
