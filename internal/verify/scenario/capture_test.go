package scenario_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const token = "tok-9f8e7d6c"

func TestAnyCallBecomesAScenarioThatWalksItAgain(t *testing.T) {
	for _, name := range []string{"order-status", "booking", "payment"} {
		f, err := flow.Load(filepath.Join("../../../examples", name, name+".yaml"))
		if err != nil {
			t.Fatal(err)
		}
		t.Run(name, func(t *testing.T) { captureWalks(t, f, 100) })
	}
	for _, name := range []string{"choices", "tools"} {
		archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
		if err != nil {
			t.Fatal(err)
		}
		f, err := flow.Parse("flow.yaml", archive.Files[0].Data)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(name, func(t *testing.T) { captureWalks(t, f, 200) })
	}
}

func TestCallsOfRealFlowsBecomeScenarios(t *testing.T) {
	paths, _ := filepath.Glob("../../../../shared/corpus/*.json")
	if len(paths) == 0 && os.Getenv("CI") == "" {
		t.Skip("there is no corpus beside the repository")
	}
	walked := 0
	for _, path := range paths {
		if f, err := flow.Load(path); err == nil {
			walked++
			t.Run(filepath.Base(path), func(t *testing.T) { captureWalks(t, f, 8) })
		}
	}
	if walked < 25 {
		t.Errorf("only %d flows loaded", walked)
	}
}

func captureWalks(t *testing.T, f *flow.Flow, count uint64) {
	options := interpreter.Options{CallID: "call_test", Variables: map[string]string{"mcp_token": token, "key": token}, Secrets: []string{"key"}}
	for seed := range count {
		inputs, events := randomCall(t, f, options, rand.New(rand.NewPCG(seed, 1)))
		captured, err := scenario.FromInputs(f, options, inputs)
		if err != nil {
			t.Fatal(err)
		}
		captured.Flow = "flow.yaml"
		text := captured.YAML()
		if bytes.Contains(text, []byte(token)) {
			t.Fatalf("seed %d: the scenario holds the token:\n%s", seed, text)
		}
		s, err := scenario.Parse("s", text)
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		}
		result := scenario.Play(t.Context(), f, s, scenario.Options{})
		if diff := golden.Diff(golden.Render(f, events), golden.Render(f, result.Events)); diff != "" || result.Failures != nil || result.Warnings != nil {
			t.Fatalf("seed %d: %v %v\n%s\n%s", seed, result.Err(), []flow.Problem(result.Warnings), diff, text)
		}
	}
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

var awkwardTexts = []string{"fixed", "open", "code", "bye", "1", "05467", "no", "null", "a: b # c", "Why?", " two\nlines ", "{{name}}", "~", "<<", "é…", "my token is " + token}

// randomCall answers in the order of a scenario, or lets the caller come first.
func randomCall(t *testing.T, f *flow.Flow, options interpreter.Options, random *rand.Rand) (inputs []interpreter.Input, events []interpreter.Event) {
	session, err := interpreter.NewSession(f, options)
	if err != nil {
		t.Fatal(err)
	}
	now := scenario.DefaultNow
	input := interpreter.Input{Kind: interpreter.InputStart}
	for range 40 {
		now = now.Add(input.Duration)
		input.At = now
		output, err := session.Step(input)
		if err != nil {
			t.Fatal(err)
		}
		inputs, events = append(inputs, input), append(events, output.Events...)
		pending := session.Pending()
		asked := slices.IndexFunc(pending, func(effect interpreter.Effect) bool { return effect.Request != nil })
		listing := slices.IndexFunc(pending, func(effect interpreter.Effect) bool { return effect.Call != nil && effect.Call.Describe })
		switch cutIn := random.IntN(8) == 0; {
		case listing >= 0: // a scenario cannot delay these
			input = interpreter.Input{Kind: interpreter.InputTool, ID: pending[listing].ID}
		case session.Ended() != "":
			return inputs, events
		case cutIn || len(pending) == 0:
			input = randomTurn(random, session.Patience())
		case asked >= 0:
			input = randomAnswer(random, pending[asked])
		default:
			input = interpreter.Input{Kind: interpreter.InputTool, ID: pending[0].ID, Result: oneOf(random,
				nodes.ToolResult{Text: `{"status":"shipped","total":1.10,"verified":true,"balance":5,"confirmation":"05467","slots":[{"slot_id":1,"time":"9"}]}`},
				nodes.ToolResult{Text: "{\n \"id\": 9223372036854775807, \"echo\": \"" + token + "\"}"},
				nodes.ToolResult{Text: "summary", Structured: json.RawMessage(`{"status":"no"}`)},
				nodes.ToolResult{Text: "not found", IsError: true}, nodes.ToolResult{Failure: "bad token " + token}, nodes.ToolResult{})}
		}
	}
	if slices.ContainsFunc(session.Pending(), func(effect interpreter.Effect) bool { return effect.Call != nil && effect.Call.Describe }) {
		return randomCall(t, f, options, random)
	}
	return inputs, events
}

func randomTurn(random *rand.Rand, patience time.Duration) interpreter.Input {
	if random.IntN(3) > 0 {
		return interpreter.Input{Kind: interpreter.InputUser, Text: oneOf(random, awkwardTexts[:len(awkwardTexts)-1]...), Replace: random.IntN(9) == 0}
	}
	return oneOf(random,
		interpreter.Input{Kind: interpreter.InputKeypad, Text: "1", Complete: true},
		interpreter.Input{Kind: interpreter.InputSilence, Duration: patience},
		interpreter.Input{Kind: interpreter.InputSpeaking},
		interpreter.Input{Kind: interpreter.InputInterrupted, Text: oneOf(random, "", "This is")},
		interpreter.Input{Kind: interpreter.InputVariables, Variables: map[string]string{"name": oneOf(random, awkwardTexts...)}})
}

func randomAnswer(random *rand.Rand, asked interpreter.Effect) interpreter.Input {
	request := asked.Request
	input := interpreter.Input{Kind: interpreter.InputModel, ID: asked.ID}
	if random.IntN(20) == 0 {
		input.Failure = "HTTP 500"
		return input
	}
	calls := !request.Purpose.Speaks() || len(request.Functions) > 0 && random.IntN(4) > 0
	if request.Purpose.Speaks() && (!calls || random.IntN(5) == 0) {
		input.Reply.Text = oneOf(random, request.StandIn, oneOf(random, awkwardTexts...))
	}
	if !calls {
		return input
	}
	function, arguments := oneOf(random, request.Functions...), document.Object()
	parameters, _ := document.ParseJSON(function.Parameters)
	if properties := parameters.Get("properties"); properties != nil {
		for _, property := range properties.Fields {
			value := document.Text(oneOf(random, awkwardTexts...))
			if kind := property.Value.Get("type").String(); strings.Contains("integer number", kind) && kind != "" {
				value = document.Scalar(fmt.Sprint(random.IntN(9)))
			}
			arguments = arguments.With(property.Key, value)
		}
	}
	input.Reply.Calls = []nodes.FunctionCall{{Name: function.Name, Arguments: arguments.String()}}
	return input
}

func TestStandInsRouteAsTheSecretsDid(t *testing.T) {
	f, err := flow.Parse("flow.yaml", []byte(`
default_dynamic_variables: {api_key: from-the-flow}
nodes:
  - {id: a, type: branch, edges: [{when: 'password == "open sesame" && pin_secret > 1000', to: b}]}
  - {id: b, type: mcp, mcp_id: m, mcp_tool_name: t, arguments: {key: "{{api_key}}"}, next: c}
  - {id: c, say: Done}
mcps: [{id: m, url: "https://example.com"}]`))
	if err != nil {
		t.Fatal(err)
	}
	s := &scenario.Scenario{Tools: []scenario.Mocks{{Name: "t", Calls: []scenario.Mock{{Result: nodes.ToolResult{Text: "from-the-flow 471112"}}}}}}
	s.Call.Variables = map[string]string{"password": "open sesame", "pin_secret": "471112"}
	call := scenario.Play(t.Context(), f, s, scenario.Options{})
	s, err = scenario.FromInputs(f, call.Options, call.Inputs)
	if err != nil {
		t.Fatal(err)
	}
	again := scenario.Play(t.Context(), f, s, scenario.Options{})
	if text := string(s.YAML()); again.Err() != nil || again.Session.Node() != "c" || strings.Contains(text, "471112") || strings.Contains(text, "from-the-flow") {
		t.Errorf("%v, at %s, from:\n%s", again.Err(), again.Session.Node(), text)
	}
}
