package chat_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/author/chat"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const payment = `
start_node_id: ask
tools: [{name: charge, url: "https://x.test", parameters: {properties: {card: {const: "{{card}}"}}}}]
nodes:
  - {id: ask, say: Your card?, collect: {into: card, secret: true}, always: warn}
  - {id: warn, say: Say stop to cancel., wait_until_heard: true, next: pay, edges: [{prompt: Says stop, to: stopped}]}
  - {id: pay, type: function, tool_id: charge, next: paid}
  - {id: paid, type: end}
  - {id: stopped, type: end}
`

// echo answers each call with its arguments.
type echo struct{}

func (echo) Open([]nodes.Endpoint) nodes.Tools { return echo{} }

func (echo) Call(_ context.Context, call *nodes.ToolCall) nodes.ToolResult {
	return nodes.ToolResult{Text: string(call.Arguments)}
}

func (echo) Close() {}

// hold returns all that the terminal shows, and the scenario and the golden that --save would write.
func hold(t *testing.T, typed string) (shown, saved string) {
	t.Helper()
	folder := testkit.NewFolder(t)
	folder.Write("flow.yaml", payment)
	flowPath, path := filepath.Join(folder.Path, "flow.yaml"), filepath.Join(folder.Path, "a.scenario.yaml")
	f, err := flow.Load(flowPath)
	testkit.Must(t, err)
	var terminal strings.Builder
	call := chat.Call{Flow: f, Tools: echo{}, In: strings.NewReader(typed), Prompts: &terminal}
	call.Show = func(event interpreter.Event) { terminal.WriteString(golden.Line(f, event) + "\n") }
	inputs, err := call.Run(t.Context())
	testkit.Must(t, err)
	s, err := scenario.FromInputs(f, call.Options, inputs)
	testkit.Must(t, err)
	testkit.Must(t, scenario.Save(t.Context(), path, s, f, flowPath))
	return terminal.String(), folder.Read("a.scenario.yaml") + folder.Read("a.golden")
}

func TestAnEmptyLineLetsALinePlayOut(t *testing.T) {
	shown, saved := hold(t, "\n/dtmf 4111#\n\n")
	testkit.Equal(t, strings.Count(shown, "press Enter to let the line play out"), 1)
	testkit.Contains(t, shown, "enter paid")
	testkit.Contains(t, saved, "silence: 500ms", "node: paid")
}

func TestWordsCutIntoALine(t *testing.T) {
	_, saved := hold(t, "/dtmf 4111#\nstop\n1\n")
	testkit.Contains(t, saved, "node: stopped")
}

func TestSecretKeysAreNeitherShownNorSaved(t *testing.T) {
	for _, typed := range []string{"/dtmf 41117777#\n\n", "/dtmf 4111 7777\n\n", "it is 4111 7777\n\n", "/dtmf 417#\n\n"} {
		shown, saved := hold(t, typed)
		testkit.Contains(t, saved, "node: paid")
		if all := shown + saved; strings.Contains(all, "41") || strings.Contains(all, "77") {
			t.Errorf("after %q:\n%s", typed, all)
		}
	}
}
