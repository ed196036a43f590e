package studio

import (
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/llmtest"
	"github.com/callflow/callflow/llm"
)

const (
	paybackEvals = "agents/payback/evals"
	refundEval   = `flow: payback.yaml
caller: Open with "The caller wants a refund, hidden-token".
variables: {api_token: hidden-token}
tools: {refund: [{result: {amount: 5}}]}
expect:
  not_visited: [paid]
  judge: [The agent offers "help"]
`
)

func paybackOnModel(t *testing.T, answer func(llmtest.Request) llmtest.Reply) *client {
	model, err := llm.New(llm.Options{BaseURL: llmtest.Func(t, answer).URL, Model: "stand-in"})
	testkit.Must(t, err)
	c := serve(testkit.NewFolder(t, paybackFlow), Options{}, &server.Env{Model: model})
	c.Write("refund.eval.yaml", refundEval)
	return c
}

func TestEvalsRunAndShowTheirVerdicts(t *testing.T) {
	c := paybackOnModel(t, llmtest.Obedient())
	c.Write("typo.eval.yaml", "flow: payback.yaml\ncaler: Anyone\n")
	c.Write("foreign.eval.yaml", "flow: other.yaml\ncaller: Anyone\n")
	c.expect(400, "POST", paybackEvals+"/runs", `{"runs":1001}`)
	c.expect(404, "POST", paybackEvals+"/runs", `{"file":"foreign.eval.yaml"}`)
	c.expect(200, "POST", paybackEvals+"/runs", `{"runs":2}`)
	evals := awaitJob[evalsView](c, paybackEvals).Evals
	testkit.Equal(t, len(evals), 2)
	testkit.Equal(t, evals[0].Result.Runs, []runBrief{{1, "failed"}, {2, "failed"}})
	testkit.Contains(t, evals[0].Result.Findings[0], `refund.eval.yaml:6:17: the call visited "paid"`, "(runs 1, 2)")
	testkit.Contains(t, evals[1].Fault, "caler")

	const second = "?file=refund.eval.yaml&run=2"
	run := fetch[evalRunView](c, "GET", paybackEvals+"/run"+second, "")
	testkit.Equal(t, []any{len(run.route()), len(run.Failures), run.Verdicts[0].Holds}, []any{3, 1, true})
	if shown := c.expect(200, "GET", paybackEvals+"/run"+second, "") + c.expect(200, "GET", paybackEvals, ""); strings.Contains(shown, "hidden-") {
		t.Errorf("the secret is shown: %s", shown)
	}
	testkit.Contains(t, c.expect(200, "POST", paybackEvals+"/scenario"+second, ""), "refund-run-2.scenario.yaml")
	testkit.Equal(t, c.paybackScenarios().Scenarios[0].Passed, true)

	c.key = "other"
	c.expect(404, "GET", paybackEvals+"/run"+second, "")
}

func TestEvalsCanBeStopped(t *testing.T) {
	asked := make(chan struct{}, 1)
	c := paybackOnModel(t, func(llmtest.Request) llmtest.Reply {
		asked <- struct{}{}
		return llmtest.Reply{Text: "Never done", Wait: make(chan struct{})}
	})
	c.expect(200, "POST", paybackEvals+"/runs", "")
	<-asked
	c.expect(409, "POST", paybackEvals+"/runs", "")
	c.expect(200, "DELETE", paybackEvals+"/runs", "")
	view := awaitJob[evalsView](c, paybackEvals)
	testkit.Equal(t, []any{view.Stopped, view.Error, view.Evals[0].Result == nil}, []any{true, "", true})

	// One that is left running stops with the server.
	c.expect(200, "POST", paybackEvals+"/runs", "")
	<-asked
}

func TestAnEvalIsCreatedWithoutAModelButNotRun(t *testing.T) {
	c := paybackWithScenarios(t)
	const draft = `{"name":"No PIN","caller":"You want: money.\nNow.","judge":["It is # polite"],"like":"refund.scenario.yaml"}`
	c.expect(422, "POST", paybackEvals, `{"name":"empty","caller":" "}`)
	c.expect(422, "POST", paybackEvals, `{"caller":"Anyone"}`)
	c.expect(200, "POST", paybackEvals, draft)
	c.expect(409, "POST", paybackEvals, draft)
	testkit.Contains(t, c.Read("no-pin.eval.yaml"), "amount: 5", "It is # polite")
	evals := fetch[evalsView](c, "GET", paybackEvals, "").Evals
	testkit.Equal(t, evals, []evalView{{File: "no-pin.eval.yaml", Caller: "You want: money.\nNow.", Warnings: []string{}}})
	testkit.Contains(t, c.expect(422, "POST", paybackEvals+"/runs", ""), "--model")
}

func TestTheModelWordsGeneratedScenarios(t *testing.T) {
	c := paybackOnModel(t, func(llmtest.Request) llmtest.Reply { return llmtest.Say("It came broken, you see.") })
	c.expect(200, "POST", "agents/payback/generation", `{"words":true}`)
	view := awaitJob[generationView](c, "agents/payback/generation")
	testkit.Equal(t, view.Error, "")
	testkit.Contains(t, c.Read(view.Result.Written[0]), "It came broken, you see.")
	testkit.Contains(t, c.Read("payback-tests/gen.words.yaml"), "It came broken, you see.")
	testkit.Must(t, c.env.Agents.Reload())
	testkit.Equal(t, len(c.env.Agents.List()), 1)
}
