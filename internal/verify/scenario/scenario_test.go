package scenario_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

// Each archive starts with a flow. Each scenario after it has its transcript
// and problems below a line of dashes.
func TestScripts(t *testing.T) {
	const divider = "----\n"
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatal("no archives", err)
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		f, err := flow.Parse(archive.Files[0].Name, archive.Files[0].Data)
		if err != nil {
			t.Fatal(err)
		}
		for i, file := range archive.Files[1:] {
			t.Run(filepath.Base(path)+"/"+file.Name, func(t *testing.T) {
				script, want, _ := strings.Cut(string(file.Data), divider)
				got := outcome(t, f, script+"flow: flow.yaml\n")
				archive.Files[i+1].Data = []byte(script + divider + got)
				if diff := cmp.Diff(want, got); diff != "" && !*update {
					t.Error(diff)
				}
			})
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func outcome(t *testing.T, f *flow.Flow, script string) string {
	s, err := scenario.Parse("s", []byte(script))
	if err != nil {
		return err.Error() + "\n"
	}
	result := scenario.Play(t.Context(), f, s, scenario.Options{})
	transcript := golden.Render(f, result.Events)

	rewritten, err := scenario.Parse("s", s.YAML())
	if err != nil {
		t.Fatalf("%v\n%s", err, s.YAML())
	}
	if again := golden.Render(f, scenario.Play(t.Context(), f, rewritten, scenario.Options{}).Events); !bytes.Equal(again, transcript) {
		t.Errorf("written anew, the scenario plays differently:\n%s\n%s", s.YAML(), golden.Diff(transcript, again))
	}
	_, text, _ := strings.Cut(string(transcript), "\n")
	for _, problem := range append(result.Failures, result.Warnings...) {
		text += problem.String() + "\n"
	}
	return text
}

func FuzzParse(f *testing.F) {
	examples, err := scenario.Find("../../../examples/booking")
	if err != nil {
		f.Fatal(err)
	}
	for _, path := range examples {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	booking, err := flow.Load("../../../examples/booking/booking.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := scenario.Parse("s", text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "s:") {
				t.Errorf("the error has no place: %v", err)
			}
			return
		}
		scenario.Play(t.Context(), booking, s, scenario.Options{})
		if _, err := scenario.Parse("s", s.YAML()); err != nil {
			t.Errorf("what was written does not load: %v\n%s", err, s.YAML())
		}
	})
}
