package convert

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A vocabulary is what a flow's conditions look at, so that a random call can
// make them hold.
type vocabulary struct{ names, values []string }

func vocabularyOf(f *flow.Flow) vocabulary {
	words := vocabulary{names: []string{"unused"}, values: []string{"true", "1", "101"}}
	for _, node := range graph.Of(f).Nodes {
		for _, edge := range node.Exits() {
			if edge.Test == nil {
				continue
			}
			edge.Test.Term().Walk(func(part *condition.Term) {
				if part.Op == condition.Variable {
					words.names = append(words.names, part.Text)
				} else if (part.Op == condition.Text || part.Op == condition.Number) && !strings.Contains(part.Text, "{{") {
					words.values = append(words.values, part.Text)
				}
			})
		}
	}
	return words
}

type caller struct {
	*rand.Rand
	vocabulary
}

func pick[T any](c caller, from []T) T { return from[c.IntN(len(from))] }

// walk makes a random call. It returns the golden transcript, and after it every
// effect in full: prompts, requests and speech settings.
func walk(t *testing.T, f *flow.Flow, words vocabulary, seed uint64) string {
	t.Helper()
	c := caller{rand.New(rand.NewPCG(seed, 0)), words}
	session, err := interpreter.NewSession(f, interpreter.Options{CallID: "call", Variables: map[string]string{"mcp_token": "test-token"}})
	if err != nil {
		t.Fatal(err)
	}
	var events []interpreter.Event
	var effects strings.Builder
	in := interpreter.Input{Kind: interpreter.InputStart, At: time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)}
	for steps := 0; steps < 50 && session.Ended() == ""; steps++ {
		out, err := session.Step(in)
		if err != nil {
			t.Fatal(err)
		}
		events = append(events, out.Events...)
		for _, effect := range out.Effects {
			fmt.Fprintln(&effects, describe(t, effect))
		}
		in = c.next(session.Pending())
	}
	return string(golden.Render(f, events)) + effects.String()
}

// describe leaves out the settings that Retell requires and convert fills in.
func describe(t *testing.T, effect interpreter.Effect) string {
	data, err := json.Marshal(effect)
	if err != nil {
		t.Fatal(err)
	}
	if effect.Call == nil {
		return string(data)
	}
	return strings.NewReplacer(`"transfer_option":{"type":"cold_transfer"}`, "", `"post_call_analysis_setting":"both_agents"`, "").Replace(canonical(t, data))
}

func (c caller) next(pending []interpreter.Effect) interpreter.Input {
	switch {
	case len(pending) > 0 && pending[0].Kind == interpreter.EffectAskModel:
		return interpreter.Input{Kind: interpreter.InputModel, ID: pending[0].ID, Reply: c.reply(pending[0].Request)}
	case len(pending) > 0:
		return interpreter.Input{Kind: interpreter.InputTool, ID: pending[0].ID, Result: c.result()}
	case c.IntN(10) == 0:
		return interpreter.Input{Kind: interpreter.InputSilence, Duration: 15 * time.Second}
	case c.IntN(5) == 0:
		return interpreter.Input{Kind: interpreter.InputVariables, Variables: map[string]string{pick(c, c.names): pick(c, c.values)}}
	default:
		return interpreter.Input{Kind: interpreter.InputUser, Text: pick(c, c.values)}
	}
}

func (c caller) reply(request *nodes.ModelRequest) nodes.ModelReply {
	functions := request.Functions
	if c.IntN(3) > 0 { // mostly keep away from global nodes, which tend to end the call
		functions = slices.DeleteFunc(slices.Clone(functions), func(f nodes.Function) bool { return f.Kind == nodes.FunctionGlobal })
	}
	if len(functions) == 0 || request.Purpose.Speaks() && c.IntN(5) == 0 {
		return nodes.ModelReply{Text: "Very well."}
	}
	function, arguments := pick(c, functions), document.Object()
	schema, _ := document.ParseJSON(function.Parameters)
	for _, property := range fields(schema, "properties") {
		if strings.Contains(property.Value.Get("type").String(), "string") {
			arguments = arguments.With(property.Key, document.Text(pick(c, c.values)))
		}
	}
	return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: function.Name, Arguments: arguments.String()}}, Unchecked: true}
}

func (c caller) result() nodes.ToolResult {
	if c.IntN(4) == 0 {
		return nodes.ToolResult{Failure: "down"}
	}
	result := document.Object()
	for _, name := range c.names {
		result = result.With(name, document.Text(pick(c, c.values)))
	}
	return nodes.ToolResult{Text: result.String()}
}
