package studio

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/callflow/callflow/internal/serve/calls"
	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
	"github.com/callflow/callflow/tools"
)

// A heldCall drives a test call as the page does.
type heldCall struct {
	*client
	callView
}

func (c *client) call(agent, options string) *heldCall {
	c.T.Helper()
	call := &heldCall{client: c}
	call.follow("agents/"+agent+"/calls", options)
	return call
}

func (h *heldCall) follow(path, body string) {
	h.T.Helper()
	for h.callView = fetch[callView](h.client, "POST", path, body); h.Busy; {
		h.callView = fetch[callView](h.client, "POST", "calls/"+h.ID+"/advance", "")
	}
}

func (h *heldCall) give(format string, args ...any) {
	h.T.Helper()
	h.follow("calls/"+h.ID+"/inputs", fmt.Sprintf(format, args...))
}

func (h *heldCall) pick(arguments string) {
	h.T.Helper()
	h.give(`{"kind":"model","id":%d,"call":%q,"arguments":%q}`, h.Model.ID, h.Model.Choices[0].Name, arguments)
}

func (t trace) route() (moves []string) {
	for _, step := range t.Steps {
		if step.Kind == interpreter.EventEntered {
			moves = append(moves, step.Node+": "+step.Why)
		}
	}
	return moves
}

type scenarioList struct {
	Scenarios []scenarioView
	Coverage  coverageView
}

func TestACallByHandGoesBackAndIsSaved(t *testing.T) {
	c := open(t, orderStatus)
	call := c.call("order-status", `{"variables":{"mcp_token":"hidden-token"}}`)
	testkit.Equal(t, call.Variables["mcp_token"], "***")
	call.give(`{"kind":"user","text":"It's A1234"}`)
	call.pick("")
	call.pick(`{"order_id":"A1234"}`)
	testkit.Contains(t, call.Tool.Suggestion, "shipped")
	call.give(`{"kind":"failure","id":%d,"text":"hidden-token is refused"}`, call.Tool.ID)
	testkit.Equal(t, call.route()[3:], []string{"failed: on error: the tool failed", "sorry: else: no other edge matched"})

	var backs []int
	for _, step := range call.Steps {
		if strings.Contains(step.Text, "hidden-") {
			t.Errorf("a step shows the secret: %s", step.Text)
		}
		if step.Back != nil {
			backs = append(backs, *step.Back)
		}
	}
	testkit.Equal(t, backs, []int{1, 2, 3, 4})
	for _, to := range []int{-1, 0, 5} {
		c.expect(400, "POST", "calls/"+call.ID+"/rewind", fmt.Sprintf(`{"to":%d}`, to))
	}
	call.follow("calls/"+call.ID+"/rewind", `{"to":4}`)
	call.give(`{"kind":"result","id":%d,"text":%q}`, call.Tool.ID, `{"status": "shipped", "total": 120, "echo": "hidden-token"}`)
	testkit.Equal(t, call.route(), []string{
		"ask: the call starts here", "capture: chosen: The caller gave an order number", "lookup: when exists(order_id)",
		`insured: when status == "shipped" && total > 100`,
	})
	c.expect(422, "POST", "calls/"+call.ID+"/inputs", `{"kind":"user","text":"Hello?"}`)

	for _, name := range []string{"order-status-insured", "order-status-insured-2"} {
		testkit.Contains(t, c.expect(200, "POST", "calls/"+call.ID+"/scenario", ""), name+".scenario.yaml")
		if saved := c.Read(name+".scenario.yaml") + c.Read(name+".golden"); strings.Contains(saved, "hidden-") {
			t.Errorf("the secret is saved:\n%s", saved)
		}
	}
	for _, each := range fetch[scenarioList](c, "GET", "agents/order-status/scenarios", "").Scenarios {
		testkit.Equal(t, each.Failure, "")
	}
	c.edit(200, "order-status", sayHello)
	testkit.Contains(t, c.expect(422, "POST", "calls/"+call.ID+"/scenario", ""), "has changed")
}

type firstChoice struct{}

func (firstChoice) Complete(_ context.Context, request *nodes.ModelRequest, _ func(string)) (nodes.ModelReply, error) {
	return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: request.Functions[0].Name}}}, nil
}

const chargeFlow = `
tools: [{name: charge, url: "{{url}}", response_variables: {first: "items[0].id"}}]
nodes:
  - {id: ask, say: Pay now, edges: [{prompt: The caller agrees, to: sum}]}
  - {id: sum, type: code, code: "return {n: 1 + 1}", response_variables: {n: n}, next: pay}
  - {id: pay, type: function, tool_id: charge, next: done}
  - {id: done, say: "Paid {{n}}.", always: person}
  - {id: person, type: transfer_call, transfer_destination: "+14155550123"}
`

func TestLiveToolsRunOnceAndMockedOnesNever(t *testing.T) {
	var charges atomic.Int32
	shop := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { charges.Add(1) }))
	defer shop.Close()
	box, err := tools.New(tools.Options{AllowHosts: []string{shop.Listener.Addr().String()}})
	testkit.Must(t, err)
	defer box.Close()
	flows := testkit.NewFolder(t)
	flows.Write("pay.yaml", chargeFlow)
	c := serve(flows, Options{}, &server.Env{Model: firstChoice{}, Tools: box, Variables: map[string]string{"url": shop.URL}})

	mocked := c.call("pay", `{"model":true}`)
	mocked.give(`{"kind":"user","text":"Yes"}`)
	testkit.Equal(t, mocked.Tool.Suggestion, `{"items":[{"id":""}]}`)
	testkit.Equal(t, charges.Load(), 0)

	live := c.call("pay", `{"model":true,"live":true}`)
	live.give(`{"kind":"user","text":"Yes"}`)
	testkit.Equal(t, live.Steps[len(live.Steps)-1].Text, "Paid 2.")
	live.give(`{"kind":"keypad","text":"1"}`)
	testkit.Equal(t, live.Tool.OnLine, true)
	for _, step := range live.Steps {
		if step.Kind == interpreter.EventKeypad {
			live.follow("calls/"+live.ID+"/rewind", fmt.Sprintf(`{"to":%d}`, *step.Back))
		}
	}
	live.follow("calls/"+live.ID+"/advance", "")
	testkit.Equal(t, live.Steps[len(live.Steps)-1].Text, "Paid 2.")
	testkit.Equal(t, charges.Load(), 1)
}

func TestTheCallUsedLongestAgoIsDropped(t *testing.T) {
	c := open(t, ordersFlow)
	kept, dropped := c.call("orders", ""), c.call("orders", "")
	kept.give(`{"kind":"silence"}`)
	for range maxCalls - 1 {
		c.call("orders", "")
	}
	kept.give(`{"kind":"hang_up"}`)
	testkit.Equal(t, kept.Ended, "user_hangup")
	c.expect(404, "POST", "calls/"+dropped.ID+"/advance", "")
	testkit.Contains(t, c.expect(422, "POST", "agents/orders/calls", `{"model":true}`), "--model")
}

func TestScenariosShowFailuresAndCoverage(t *testing.T) {
	c := open(t, ordersFlow, orderStatus)
	call := c.call("orders", "")
	c.expect(200, "POST", "calls/"+call.ID+"/scenario", "")
	c.Write("typo.scenario.yaml", "flow: orders.yaml\nturns: [{usr: Hi}]\n")
	c.edit(200, "orders", sayHello)
	list := fetch[scenarioList](c, "GET", "agents/orders/scenarios", "")
	testkit.Equal(t, len(list.Scenarios), 2)
	testkit.Contains(t, list.Scenarios[0].Failure, "What is your order number?", "Hello.")
	testkit.Contains(t, list.Scenarios[1].Failure, "usr")
	testkit.Equal(t, list.Coverage.Missing, []string{"ask#1"})
}

func TestCoverageCountsPassingScenariosAndSaysWhatIsUnreachable(t *testing.T) {
	c := open(t, ordersFlow)
	c.Write("orders.yaml", "nodes:\n  - {id: a, say: Hi., always: b}\n  - {id: b, type: end}\n  - {id: island, say: Hm., always: b}\n")
	c.Write("no-golden.scenario.yaml", "flow: orders.yaml\nturns: [{user: Hi}]\n")
	shown := fetch[scenarioList](c, "GET", "agents/orders/scenarios", "").Coverage
	testkit.Equal(t, shown.Missing, []string{"a#always"})
	testkit.Equal(t, []int{shown.Unreachable.Nodes, shown.Unreachable.Edges}, []int{1, 1})
}

func TestRecordedCalls(t *testing.T) {
	records := testkit.NewFolder(t)
	var suite scenario.Suite
	outcome := suite.Verify(t.Context(), orderStatus+"/insured.scenario.yaml", scenario.Options{}, false)
	var text bytes.Buffer
	testkit.Must(t, record.Write(&text, outcome.Flow, outcome.Result.Options, outcome.Result.Inputs))
	records.Write("first"+record.Suffix, text.String())
	records.Write("empty"+record.Suffix, "")
	c := serve(testkit.NewFolder(t, ordersFlow, orderStatus), Options{RecordDir: records.Path}, &server.Env{})

	listed := fetch[struct{ Records []recordSummary }](c, "GET", "agents/order-status/records", "").Records
	testkit.Equal(t, []any{len(listed), listed[0].Name}, []any{1, "first"})
	testkit.Contains(t, c.expect(200, "GET", "agents/orders/records", ""), `"records":[]`)
	c.expect(404, "GET", "agents/order-status/records/..%2Ffirst", "")
	testkit.Equal(t, len(fetch[trace](c, "GET", "agents/order-status/records/first", "").route()), 4)

	c.edit(200, "order-status", `{"path":["nodes","2","edges","0","to"],"value":"explain"}`)
	testkit.Contains(t, c.expect(200, "GET", "agents/order-status/records/first", ""), `would go another way at node \"lookup\"`)

	ofOther := calls.RecordFolder(records.Path, "other/..")
	testkit.Must(t, os.Mkdir(ofOther, 0o700))
	records.Write(filepath.Join(filepath.Base(ofOther), "second"+record.Suffix), text.String())
	c.expect(404, "GET", "agents/order-status/records/"+filepath.Base(ofOther)+"%2Fsecond", "")
	c.key = "other"
	listed = fetch[struct{ Records []recordSummary }](c, "GET", "agents/order-status/records", "").Records
	testkit.Equal(t, []any{len(listed), listed[0].Name}, []any{1, "second"})
	c.expect(404, "GET", "agents/order-status/records/first", "")
}
