package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/sim"
)

func ExampleScenarios() {
	results, err := sim.Scenarios(context.Background(), "testdata/desk", sim.ScenarioOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range results {
		fmt.Println(result.Call.Path, result.Call.Ended, result.Err)
	}
	// Output: [hello verify refund] agent_hangup <nil>
}

// This flow has only fixed lines, so with a caller and a grader in Go it needs no model.
func ExampleEvals() {
	caller := func(_ context.Context, persona string, dialogue []interpreter.Entry) (string, error) {
		if len(dialogue) == 1 {
			return persona, nil
		}
		return "I forgot it. " + sim.HangUp, nil
	}
	grader := func(_ context.Context, _ string, call sim.Call) (sim.Verdict, error) {
		said := map[string]bool{}
		for _, entry := range call.Transcript {
			if entry.Role != "agent" {
				continue
			}
			if said[entry.Content] {
				return sim.Verdict{Reason: "A line comes twice.", Evidence: []string{entry.Content}}, nil
			}
			said[entry.Content] = true
		}
		return sim.Verdict{Holds: true}, nil
	}
	results, err := sim.Evals(context.Background(), "testdata/desk", sim.EvalOptions{Caller: caller, Grader: grader, Runs: 5})
	if err != nil {
		log.Fatal(err)
	}
	result := results[0]
	fmt.Println(result.Passed, result.Share, result.Interval)
	fmt.Printf("%+v\n", result.Runs[0].Verdicts[0])
	// Output:
	// false 0 [0 0.4345]
	// {Criterion:The agent does not repeat itself Holds:false Reason:A line comes twice. Evidence:[What is your PIN?]}
}

func ExampleCheck() {
	f, err := flow.Load("testdata/desk/desk.yaml")
	if err != nil {
		log.Fatal(err)
	}
	problems, err := sim.Check(context.Background(), f, sim.CheckOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, problem := range problems {
		fmt.Println(problem.Severity, problem.Code, "at line", problem.Line)
	}
	// Output: error rule-broken at line 2
}

// The call was recorded on a flow that asked for a PIN.
func ExampleReplay() {
	edited, err := flow.Parse("desk.yaml", []byte(`
nodes:
  - {id: hello, say: How can I help?, edges: [{when: last_user_message == "refund", to: refund}]}
  - {id: refund, type: end, say: Your refund is on its way.}
`))
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range []*flow.Flow{nil, edited} {
		results, err := sim.Replay(context.Background(), "testdata/desk/refund.record.jsonl", f)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("same:", results[0].Same)
		if parted := results[0].Divergence; parted != nil {
			fmt.Printf("at %s the call %s\nbut the flow %s\n", parted.Node, parted.Call, parted.Flow)
		}
	}
	// Output:
	// same: true
	// same: false
	// at hello the call goes to "verify" (last_user_message == "refund")
	// but the flow goes to "refund" (last_user_message == "refund")
}
