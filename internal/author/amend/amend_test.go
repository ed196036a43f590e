package amend_test

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/author/amend"
	"github.com/callflow/callflow/internal/testkit"
)

const shop = `
start_node_id: ask
tools: [{name: find, url: "https://shop.example.com"}]
nodes:
  - {id: ask, say: Which order?, edges: [{prompt: Gives one, to: look}, {prompt: Gives up, to: bye}]}
  - {id: look, type: function, tool_id: find, arguments: {id: A1}, response_variables: {state: state}, next: tell}
  - {id: tell, say: "It is {{state}}.", edges: [{prompt: Is done, to: bye}]}
  - {id: bye, type: end}
  - {id: other, type: end}
`

const script = `# The usual call.
flow: shop.yaml
tools:
  find:
    - args: {id: A1}
      result: {state: sent, city: Oslo}
turns:
  - user: A1 # as printed
    go: look
  - {user: Thanks, go: bye}
expect:
  node: bye
  ended: true
  variables:
    state: sent
`

func TestAScenarioIsFittedToItsFlow(t *testing.T) {
	const (
		mocks    = "tools:\n  find:\n    - args: {id: A1}\n      result: {state: sent, city: Oslo}\n"
		lastTurn = "  - {user: Thanks, go: bye}\n"
	)
	for name, c := range map[string]struct {
		// Each list has pairs of old and new text.
		flow, script, want []string
		refusal            string
	}{
		"nothing":           {},
		"the only edge":     {flow: []string{"Is done, to: bye", "Is done, to: other"}, want: []string{"go: bye", "go: other", "node: bye", "node: other"}},
		"a renamed node":    {flow: []string{"look", "search"}, want: []string{"go: look", "go: search"}},
		"a choice in steps": {flow: []string{"look", "search"}, script: []string{"go: look", "steps: [{go: look}]"}, want: []string{"go: look", "go: search"}},
		"no choice":         {flow: []string{"edges: [{prompt: Is done, to: bye}]", "always: bye"}, want: []string{", go: bye", ""}},
		"an earlier end":    {flow: []string{"next: tell", "next: other"}, want: []string{lastTurn, "", "node: bye", "node: other"}},
		"no end":            {flow: []string{"bye, type: end", "bye, say: More?"}, want: []string{"ended: true", "ended: false"}},
		"another value":     {flow: []string{"state: state", "state: city"}, want: []string{"    state: sent", "    state: Oslo"}},
		"other arguments":   {flow: []string{"id: A1", "id: B2"}, want: []string{"id: A1", "id: B2"}},
		"no tool": {
			flow: []string{"type: function, tool_id: find, arguments: {id: A1}, response_variables: {state: state}, next:", "type: branch, else:"},
			want: []string{mocks, "", "  variables:\n    state: sent\n", ""},
		},
		"a claim": {
			flow: []string{"next: tell", "next: other"}, script: []string{"  ended: true", "  visited: tell"}, refusal: `never visited "tell"`,
		},
		"a new tool": {script: []string{mocks, ""}, refusal: "has no mock"},
		"two edges that fit": {
			flow: []string{"{prompt: Is done, to: bye}", "{prompt: Is done, to: other}, {prompt: Has more, to: ask}"}, refusal: `"bye" was not on offer`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, err := flow.Parse("shop.yaml", []byte(strings.NewReplacer(c.flow...).Replace(shop)))
			testkit.Must(t, err)
			text := strings.NewReplacer(c.script...).Replace(script)
			amended, err := amend.Scenario(t.Context(), f, "a.scenario.yaml", []byte(text))
			if c.refusal != "" {
				testkit.Contains(t, cmp.Or(err, errors.New("accepted")).Error(), c.refusal)
				return
			}
			testkit.Must(t, err)
			testkit.Equal(t, string(amended.Text), strings.NewReplacer(c.want...).Replace(text))
			testkit.Equal(t, len(amended.Changes), len(c.want)/2)
		})
	}
}
