package eval

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/nodes"
)

const payment = `
start_node_id: ask
tools: [{name: charge, url: "https://x.test", parameters: {properties: {card: {const: "{{card}}"}}}}]
nodes:
  - {id: ask, prompt: Ask for the card., collect: {into: card, secret: true}, always: warn}
  - {id: warn, say: Say stop to cancel., wait_until_heard: true, next: pay, edges: [{prompt: Says stop, to: stopped}]}
  - {id: pay, type: function, tool_id: charge, next: paid}
  - {id: paid, type: end, prompt: Say goodbye.}
  - {id: stopped, type: end}
`

// A puppet keeps all that it is asked.
type puppet struct {
	reply func(request *nodes.ModelRequest) nodes.ModelReply
	asked string
}

func (p *puppet) Complete(_ context.Context, request *nodes.ModelRequest, _ func(string)) (nodes.ModelReply, error) {
	p.asked += fmt.Sprintln(request.Messages)
	return p.reply(request), nil
}

// saying returns a caller that says its last line for ever.
func saying(lines ...string) *puppet {
	return &puppet{reply: func(request *nodes.ModelRequest) nodes.ModelReply {
		return nodes.ModelReply{Text: lines[min(len(request.Messages)/2, len(lines))-1]}
	}}
}

// stoppable takes the first edge if the caller says stop.
func stoppable() *puppet {
	return &puppet{reply: func(request *nodes.ModelRequest) nodes.ModelReply {
		if last := request.Messages[len(request.Messages)-1]; last.Content == "Stop!" {
			return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: request.Functions[0].Name, Arguments: "{}"}}}
		}
		if request.Purpose == nodes.PurposeChoose {
			return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: request.Functions[len(request.Functions)-1].Name, Arguments: "{}"}}}
		}
		return nodes.ModelReply{Text: "Well."}
	}}
}

func evaluateOn(t *testing.T, source, fields string, options Options) *Result {
	t.Helper()
	path := writeEval(t, "flow: flow.yaml\ncaller: Pay.\nmax_turns: 1\n"+fields)
	testkit.Must(t, os.WriteFile(filepath.Join(filepath.Dir(path), "flow.yaml"), []byte(source), 0o644))
	options.Runs = 1
	result := evaluate(t, &Loader{}, path, options)
	if result.Status == Errored {
		t.Fatal(result.Describe(true))
	}
	return result
}

func TestACallerGetsPastALineThatMustBeHeardOrCutsIn(t *testing.T) {
	for answer, want := range map[string]string{
		"[silence]": "ask warn pay paid", "All right.": "ask warn pay paid", "Stop!": "ask warn stopped", HangUp: "ask warn",
	} {
		caller := saying("[press 4111#]", answer)
		run := evaluateOn(t, payment, "tools: {charge: {result: ok}}\nexpect: {visited: [warn]}", Options{Model: stoppable(), CallerModel: caller}).Runs[0]
		testkit.Equal(t, strings.Join(run.Path, " "), want)
		testkit.Equal(t, run.Turns, 1)
		testkit.Equal(t, strings.Count(caller.asked, "Say stop to cancel.\n"+mayCutIn), 1)
	}
}

func TestACycleOfLinesThatMustBeHeardEnds(t *testing.T) {
	const cycle = "nodes: [{id: a, say: One., wait_until_heard: true, next: b}, {id: b, say: Two., wait_until_heard: true, next: a}]"
	run := evaluateOn(t, cycle, "expect: {visited: [b]}", Options{Model: stoppable(), CallerModel: saying("[silence]")}).Runs[0]
	testkit.Equal(t, len(run.Path), 1+maxFreeMoves+1)
}

func TestSecretKeysReachOnlyTheTool(t *testing.T) {
	for _, keyed := range []string{"[press 41117777#]", "It is 4111 7777.", "Here it is, 41117777. [press 4111 7777]"} {
		agent, folder := stoppable(), t.TempDir()
		judge := &puppet{reply: func(*nodes.ModelRequest) nodes.ModelReply {
			return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: verdictName, Arguments: `{"evidence":"Say stop","reason":"No.","holds":false}`}}}
		}}
		result := evaluateOn(t, payment, "tools: {charge: {result: ok}}\nexpect: {judge: [It is polite]}",
			Options{Model: agent, CallerModel: saying(keyed, "[silence]"), JudgeModel: judge, SaveDir: folder})
		testkit.Contains(t, judge.asked, "tool call")
		saved, err := os.ReadFile(result.Runs[0].Saved)
		testkit.Must(t, err)
		result.File = "" // a temporary name has digits of its own
		result.Name = ""
		result.Runs[0].Saved = ""
		result.Runs[0].Failures = nil
		asJSON, err := json.Marshal(result)
		testkit.Must(t, err)
		_, script, _ := strings.Cut(string(saved), "tools:")
		if all := agent.asked + judge.asked + string(asJSON) + script; strings.Contains(all, "4111") || strings.Contains(all, "7777") {
			t.Errorf("after %q:\n%s", keyed, all)
		}
	}
}
