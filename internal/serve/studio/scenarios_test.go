package studio

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
)

const (
	paybackFlow      = "testdata/payback.yaml"
	paybackScenarios = "agents/payback/scenarios"
)

// paybackWithScenarios has a scenario that gets a refund, and one that asks for the hours.
func paybackWithScenarios(t *testing.T) *client {
	c := open(t, paybackFlow)
	for i, name := range []string{"Refund", "Opening hours!"} {
		call := c.call("payback", "")
		call.give(`{"kind":"user","text":"Hello"}`)
		call.give(`{"kind":"model","id":%d,"call":%q}`, call.Model.ID, call.Model.Choices[i].Name)
		if call.Tool != nil {
			call.give(`{"kind":"result","id":%d,"text":"{\"amount\": 5}"}`, call.Tool.ID)
		}
		c.expect(200, "POST", "calls/"+call.ID+"/scenario", fmt.Sprintf(`{"name":%q,"description":"As usual."}`, name))
	}
	return c
}

func (c *client) changePayback(pairs ...string) {
	c.Write("payback.yaml", strings.NewReplacer(pairs...).Replace(c.Read("payback.yaml")))
}

func (c *client) paybackScenarios() scenarioList {
	return fetch[scenarioList](c, "GET", paybackScenarios, "")
}

func tokensOf(views ...scenarioView) string {
	tokens := map[string]string{}
	for _, view := range views {
		tokens[view.File] = view.Accept.Token
	}
	body, _ := json.Marshal(map[string]any{"tokens": tokens})
	return string(body)
}

func TestChangedCallsAreAcceptedAsTheyWereShown(t *testing.T) {
	c := paybackWithScenarios(t)
	c.changePayback("at nine", "at ten", "next: paid", "next: sorry")
	shown := c.paybackScenarios()
	hours, refund := shown.Scenarios[0], shown.Scenarios[1]
	testkit.Equal(t, shown.Coverage.Covered, []string{})
	testkit.Contains(t, hours.Accept.Diff, "+  agent: We open at ten.")
	testkit.Equal(t, refund.Accept.Edits, []string{"It expects the call at sorry, in place of paid."})
	if strings.Contains(hours.Failure+refund.Failure, c.Path) {
		t.Errorf("a failure has the whole path: %s %s", hours.Failure, refund.Failure)
	}

	c.changePayback("at ten", "at noon")
	c.expect(409, "POST", paybackScenarios+"/accept", tokensOf(hours, refund))
	testkit.Contains(t, c.Read("refund.scenario.yaml"), "node: paid")
	c.expect(200, "POST", paybackScenarios+"/accept", tokensOf(refund))
	testkit.Contains(t, c.Read("opening-hours.golden"), "at nine")
	testkit.Must(t, os.Remove(filepath.Join(c.Path, "opening-hours.golden")))
	c.expect(200, "POST", paybackScenarios+"/accept", tokensOf(c.paybackScenarios().Scenarios[0]))
	for _, each := range c.paybackScenarios().Scenarios {
		testkit.Equal(t, each.Failure, "")
	}
}

func TestAScenarioThatNeedsAResultIsTakenOverAndReplaced(t *testing.T) {
	c := paybackWithScenarios(t)
	c.Write("opening-hours.scenario.yaml", c.Read("opening-hours.scenario.yaml")+"  not_visited: [sorry]\n")
	c.changePayback("{id: hours, type: end, say: We open at nine.}", "{id: hours, type: function, tool_id: refund, arguments: {}, next: paid, on_error: sorry}")
	shown := c.paybackScenarios().Scenarios[0]
	testkit.Contains(t, shown.Obstacle, "has no mock")

	call := &heldCall{client: c}
	call.follow(paybackScenarios+"/call", `{"file":"opening-hours.scenario.yaml"}`)
	turn := call.Turn
	call.give(`{"kind":"error","id":%d,"text":"no"}`, call.Tool.ID)
	testkit.Contains(t, c.expect(422, "POST", "calls/"+call.ID+"/scenario", `{"replace":true}`), "breaks what", "sorry")
	call.follow("calls/"+call.ID+"/rewind", fmt.Sprintf(`{"to":%d}`, turn))
	call.give(`{"kind":"result","id":%d,"text":"{}"}`, call.Tool.ID)
	c.expect(200, "POST", "calls/"+call.ID+"/scenario", `{"replace":true}`)
	testkit.Contains(t, c.Read("opening-hours.scenario.yaml"), "As usual.", "node: paid", "not_visited")
	testkit.Equal(t, c.paybackScenarios().Scenarios[0].Passed, true)
}

func TestAScenarioWhoseEdgeIsGoneIsTakenOverAtTheChoice(t *testing.T) {
	c := paybackWithScenarios(t)
	c.changePayback("to: hours}", "to: sorry}\n      - {prompt: The caller was paid, to: paid}")
	testkit.Contains(t, c.paybackScenarios().Scenarios[0].Obstacle, "not on offer")

	call := &heldCall{client: c}
	call.follow(paybackScenarios+"/call", `{"file":"opening-hours.scenario.yaml"}`)
	if call.Model == nil {
		t.Fatalf("the call has gone past the choice: %+v", call.Steps)
	}
	call.give(`{"kind":"model","id":%d,"call":%q}`, call.Model.ID, call.Model.Choices[1].Name)
	c.expect(200, "POST", "calls/"+call.ID+"/scenario", `{"replace":true}`)
	testkit.Contains(t, c.Read("opening-hours.scenario.yaml"), "go: sorry")
	testkit.Equal(t, strings.Count(c.Read("opening-hours.golden"), "user:"), 1)
}

func TestScenariosAreRenamedAndDeletedWithTheirGoldens(t *testing.T) {
	c := paybackWithScenarios(t)
	rename := func(status int, name string) {
		t.Helper()
		c.expect(status, "POST", paybackScenarios+"/rename", fmt.Sprintf(`{"file":"refund.scenario.yaml","name":%q}`, name))
	}
	rename(409, "Opening hours")
	for _, bad := range []string{"", " ", "../", strings.Repeat("é", longestName+1)} {
		rename(422, bad)
	}
	rename(200, "../Rückgabe 2")
	c.expect(200, "POST", paybackScenarios+"/delete", `{"file":"opening-hours.scenario.yaml"}`)
	left, _ := filepath.Glob(filepath.Join(c.Path, "*.*"))
	for i := range left {
		left[i] = filepath.Base(left[i])
	}
	testkit.Equal(t, left, []string{"payback.yaml", "rückgabe-2.golden", "rückgabe-2.scenario.yaml"})
}

func TestOnlyTheAgentsScenariosInsideTheFolderAreTouched(t *testing.T) {
	c, outside := paybackWithScenarios(t), testkit.NewFolder(t)
	outside.Write("far.scenario.yaml", "flow: "+filepath.Join(c.Path, "payback.yaml")+"\n")
	c.Write("foreign.scenario.yaml", "flow: other.yaml\n")
	far, _ := filepath.Rel(c.Path, filepath.Join(outside.Path, "far.scenario.yaml"))
	for _, file := range []string{"", "payback.yaml", "refund.golden", "foreign.scenario.yaml", far} {
		for _, action := range []string{"/delete", "/rename", "/call"} {
			c.expect(404, "POST", paybackScenarios+action, fmt.Sprintf(`{"file":%q}`, file))
		}
		c.expect(409, "POST", paybackScenarios+"/accept", fmt.Sprintf(`{"tokens":{%q:""}}`, file))
	}

	outside.Write("far.golden", "# callflow golden 1\n")
	link := filepath.Join(c.Path, "refund.golden")
	testkit.Must(t, errors.Join(os.Remove(link), os.Symlink(filepath.Join(outside.Path, "far.golden"), link)))
	testkit.Contains(t, c.expect(422, "POST", paybackScenarios+"/accept", tokensOf(c.paybackScenarios().Scenarios[1])), "outside")
	testkit.Equal(t, outside.Read("far.golden"), "# callflow golden 1\n")
}

// awaitJob asks until the job is over.
func awaitJob[T any](c *client, path string) T {
	for fetch[jobState](c, "GET", path, "").Running {
		runtime.Gosched()
	}
	return fetch[T](c, "GET", path, "")
}

func TestGeneratingAddsOnlyWhatIsMissing(t *testing.T) {
	c := paybackWithScenarios(t)
	generate := func() []string {
		c.expect(200, "POST", "agents/payback/generation", "")
		view := awaitJob[generationView](c, "agents/payback/generation")
		testkit.Equal(t, view.Error, "")
		return view.Result.Written
	}
	testkit.Equal(t, c.paybackScenarios().Coverage.MissingFailures, 1)
	written := generate()
	testkit.Equal(t, len(written), 1)
	testkit.Equal(t, filepath.Dir(written[0]), "payback-tests")
	testkit.Contains(t, c.Read(written[0]), "# callflow gen 1 ", "node: sorry")
	after := c.paybackScenarios().Coverage
	testkit.Equal(t, len(after.Missing)+after.MissingFailures, 0)
	testkit.Equal(t, generate(), []string{})

	// A generated scenario that has come to fail is there to be read, and is not written over.
	c.changePayback("did not work", "failed")
	testkit.Equal(t, len(generate()), 1)
	testkit.Contains(t, c.Read(strings.Replace(written[0], ".scenario.yaml", ".golden", 1)), "did not work")
	testkit.Contains(t, c.expect(422, "POST", "agents/payback/generation", `{"words":true}`), "--model")
}
