package diagram_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/author/diagram"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

var update = flag.Bool("update", false, "rewrite the expected diagrams")

// After an update, see that Mermaid and Graphviz still show each label as it is written.
func TestFlowTextStaysText(t *testing.T) {
	f, err := flow.Load("testdata/hostile.json")
	if err != nil {
		t.Fatal(err)
	}
	d := diagram.New(f)
	for file, got := range map[string]string{"testdata/hostile.mmd": d.Mermaid(), "testdata/hostile.dot": d.DOT()} {
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(file)
		if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", file, err, diff)
		}
	}
}

func parse(t *testing.T, source string) *flow.Flow {
	f, err := flow.Parse("flow.yaml", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestAPathIsNumberedAndLeavesOutWhatWasRolledBack(t *testing.T) {
	f := parse(t, `
nodes:
  - {id: first, say: Skipped., always: a}
  - {id: a, say: One., edges: [{prompt: Again, to: a}, {prompt: Leave, to: b}]}
  - {id: b, say: Two.}
`)
	s, err := scenario.Parse("a.scenario.yaml", []byte("flow: f\nturns:\n"+strings.Repeat("- {user: x, go: a}\n", 10)+"- {user: x, go: b}\n- {interrupted: '', user: y}"))
	if err != nil {
		t.Fatal(err)
	}
	s.Call = interpreter.Options{StartNode: "a"}
	result := scenario.Play(t.Context(), f, s, scenario.Options{})
	if result.Err() != nil {
		t.Fatal(result.Err())
	}
	d := diagram.New(f)
	d.PaintPath(result.Events)
	for _, want := range []string{"n0 --> n2\n", `|"(1, 2, 3, 4, 5, 6, 7, 8, …)<br>Again"|`, `|"Leave"|`, "class n2 walked", "class n1,n3 faded"} {
		if !strings.Contains(d.Mermaid(), want) {
			t.Errorf("%q is not in\n%s", want, d.Mermaid())
		}
	}
}

func TestMermaidsLimitIsKnown(t *testing.T) {
	for edges, want := range map[int]bool{500: true, 501: false} {
		source := "nodes:\n"
		for i := 1; i < edges; i++ {
			source += fmt.Sprintf("- {id: a%d, say: x, always: a%d}\n", i, i+1)
		}
		if got := diagram.New(parse(t, source+fmt.Sprintf("- {id: a%d, type: end}", edges))).FitsMermaid(); got != want {
			t.Errorf("with %d edges: %t", edges, got)
		}
	}
}

func TestAPhoneFlowShowsItsEdgesAndVariables(t *testing.T) {
	d := diagram.New(parse(t, `
nodes:
  - id: ask
    say: Your card?
    set: {ssn: 123456789}
    compute: {tries: (tries ?? 0) + 1}
    collect: {into: card, secret: true}
    always: warn
    on_silence: bye
    on_voicemail: bye
  - {id: warn, say: Say stop., collect: {into: key}, wait_until_heard: true, next: bye}
  - {id: bye, type: end}
`))
	testkit.Contains(t, d.Mermaid(), `n1("ask<br>sets: ssn, tries<br>collects: card (secret)")`, `n2("warn<br>collects: key")`,
		`n1 -->|"on_silence"| n3`, `n1 -->|"on_voicemail"| n3`, `n2 -->|"next, once heard"| n3`)
	testkit.Contains(t, d.DOT(), `label="ask\nsets: ssn, tries\ncollects: card (secret)"`, `n2 -> n3 [label="next, once heard"]`)
}
