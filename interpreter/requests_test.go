package interpreter_test

import (
	"slices"
	"testing"

	"github.com/callflow/callflow/internal/testkit/llmtest"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/llm"
)

func TestModelRequestsBeforeTheAgentSpeaks(t *testing.T) {
	const rest = `
  - {id: tool, type: mcp, mcp_id: orders, mcp_tool_name: get, arguments: {}, next: static}
  - {id: static, say: Fixed.}
  - {id: prompted, prompt: Say something.}
  - {id: help, say: Help., global_node_setting: {condition: Wants help}}`
	toStatic := llmtest.Call("transition_to_static", "{}")
	toPrompted := llmtest.Call("transition_to_prompted", "{}")
	cut := llmtest.Reply{Text: "Half a", Cut: true}
	for name, c := range map[string]struct {
		ways    string
		replies []llmtest.Reply
		said    []string
	}{
		"equation to a sentence":          {`edges: [{prompt: So, to: prompted}, {when: "true", to: static}]`, nil, []string{"Fixed."}},
		"always to a sentence":            {`always: static`, nil, []string{"Fixed."}},
		"through an MCP node":             {`always: tool`, nil, []string{"Fixed."}},
		"stay":                            {`edges: [{prompt: So, to: static}]`, []llmtest.Reply{llmtest.Say("More?")}, []string{"More?"}},
		"prompt edge to a sentence":       {`edges: [{prompt: So, to: static}]`, []llmtest.Reply{toStatic}, []string{"Fixed."}},
		"else to a sentence":              {`edges: [{prompt: So, to: prompted}], else: static`, []llmtest.Reply{llmtest.Call("none", "{}")}, []string{"Fixed."}},
		"prompt edge to a prompt":         {`edges: [{prompt: So, to: prompted}]`, []llmtest.Reply{toPrompted, llmtest.Say("Free.")}, []string{"Free."}},
		"a refused call is paired":        {`edges: []`, []llmtest.Reply{llmtest.Call("no_such", "{"), llmtest.Say("Oh.")}, []string{"Oh."}},
		"a cut stream is not asked again": {`edges: []`, []llmtest.Reply{cut}, []string{"Half a", "Pardon?"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := llmtest.Script(t, c.replies...)
			client, err := llm.New(llm.Options{BaseURL: server.URL, Model: "test"})
			if err != nil {
				t.Fatal(err)
			}
			defer client.Close()
			r := startRig(t, orderServer+"\nmodel_error_message: Pardon?\nnodes:\n  - {id: ask, prompt: Ask., "+c.ways+"}"+rest).model("Well?")
			r.effects = nil
			r.user("Hello")
			for len(r.session.Pending()) > 0 {
				effect := r.session.Pending()[0]
				if effect.Call != nil {
					r.result("ok")
					continue
				}
				in := interpreter.Input{Kind: interpreter.InputModel, ID: effect.ID}
				in.Reply, err = client.Complete(t.Context(), effect.Request, func(string) {})
				if err != nil {
					in.Failure = err.Error()
				}
				r.step(in)
			}
			var said []string
			for _, effect := range r.effects {
				if effect.Kind == interpreter.EffectSay {
					said = append(said, effect.Text)
				}
			}
			if server.Count() != len(c.replies) || !slices.Equal(said, c.said) {
				t.Errorf("got %d requests and %q, want %d and %q", server.Count(), said, len(c.replies), c.said)
			}
		})
	}
}
