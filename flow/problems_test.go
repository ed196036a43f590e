package flow_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/callflow/callflow/flow"
)

var update = flag.Bool("update", false, "rewrite the expected problems")

// An expectation is a line whose caret points at the place in the line above.
var expectation = regexp.MustCompile(`(?m)^ *\^ .*\n`)

func problemsOf(tb testing.TB, f *flow.Flow, err error) flow.Problems {
	tb.Helper()
	if err == nil {
		return f.Warnings()
	}
	problems, located := errors.AsType[flow.Problems](err)
	if !located {
		tb.Fatalf("the error has no place: %v", err)
	}
	return problems
}

func annotate(source string, problems flow.Problems) string {
	var out strings.Builder
	number := 0
	for line := range strings.Lines(source) {
		out.WriteString(line)
		for number++; len(problems) > 0 && problems[0].Line == number; problems = problems[1:] {
			_, text, _ := strings.Cut(problems[0].String(), ": ")
			fmt.Fprintf(&out, "%*s %s [%s]\n", problems[0].Column, "^", text, problems[0].Code)
		}
	}
	return out.String() + problems.Error()
}

func problemArchives(tb testing.TB) map[string]*txtar.Archive {
	paths, _ := filepath.Glob("testdata/problems/*.txtar")
	archives := map[string]*txtar.Archive{}
	for _, path := range paths {
		archives[path] = txtar.Parse([]byte(read(tb, path)))
	}
	if len(archives) == 0 {
		tb.Fatal("there are no archives")
	}
	return archives
}

func read(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func TestProblems(t *testing.T) {
	for path, archive := range problemArchives(t) {
		for i, file := range archive.Files {
			source := expectation.ReplaceAllString(string(file.Data), "")
			f, err := flow.Parse(file.Name, []byte(source))
			got := annotate(source, problemsOf(t, f, err))
			if diff := cmp.Diff(string(file.Data), got); diff != "" && !*update {
				t.Errorf("%s, %s (-want +got; -update rewrites it):\n%s", path, file.Name, diff)
			}
			if failed := err != nil; failed != strings.Contains(got, "^ error") {
				t.Errorf("%s, %s: only an error may stop a flow from loading, and it must", path, file.Name)
			}
			archive.Files[i].Data = []byte(got)
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}
