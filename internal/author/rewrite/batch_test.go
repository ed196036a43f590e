package rewrite

import (
	"testing"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/testkit"
)

func TestSetAllGivesWhatOneSetAfterAnotherDoes(t *testing.T) {
	const source = `shared: &shared {x: 1}
nodes:
  - {id: a, say: One?, x: 1} # first
  - id: b
    say: Two # second
    prompt: |
      Long
  - id: c
    at: *shared
`
	change := func(value string, path ...string) Change {
		parsed, _ := document.ParseJSON([]byte(value)) // nil for none
		return Change{path, parsed}
	}
	for name, changes := range map[string][]Change{
		"scalars":          {change(`{"id":"b","say":"Two\nlines","prompt":"Short"}`, "nodes", "1"), change(`"a, b"`, "nodes", "0", "say")},
		"one place twice":  {change(`2`, "nodes", "0", "x"), change(`3`, "nodes", "0", "x")},
		"after a removal":  {change(``, "nodes", "0"), change(`"x"`, "nodes", "0", "id"), change(`"y"`, "nodes", "1", "id")},
		"behind an alias":  {change(`5`, "nodes", "2", "at", "x"), change(`"x"`, "nodes", "0", "id")},
		"beside a new key": {change(`{"id":"z","say":"Zero","x":1,"y":2}`, "nodes", "0")},
	} {
		t.Run(name, func(t *testing.T) {
			together, err := Open("flow.yaml", []byte(source))
			testkit.Must(t, err)
			inTurn := *together
			testkit.Must(t, together.SetAll(changes))
			for _, change := range changes {
				testkit.Must(t, inTurn.Set(change.Path, change.Value))
			}
			testkit.Equal(t, together.text, inTurn.text)
		})
	}
}
