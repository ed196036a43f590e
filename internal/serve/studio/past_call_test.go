package studio

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/serve/ledger"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/scenario"
)

func (c *client) pastCall(id string) pastCall {
	c.T.Helper()
	return fetch[pastCall](c, "GET", "agents/refunds/history/"+id, "")
}

func (c *client) addLogs() {
	c.T.Helper()
	logs, err := os.ReadFile("testdata/retell-calls.json")
	testkit.Must(c.T, err)
	testkit.Contains(c.T, c.expect(200, "POST", "agents/refunds/logs", string(logs)), `"added":2`)
}

func (c *client) replaceInRefunds(old, text string) {
	c.Write("refunds.yaml", strings.Replace(c.Read("refunds.yaml"), old, text, 1))
}

func TestACallOpensOnTheFlowThatItRan(t *testing.T) {
	c, _ := withRecords(t, refundCalls(t, 1)...)
	testkit.Equal(t, c.pastCall("c0").Ran, nil)

	c.replaceInRefunds("    edges:\n", "    edges:\n      - {when: last_user_message contains \"Teapot\", to: bye}\n")
	call := c.pastCall("c0")
	var taken []string
	for _, edge := range call.Ran.Edges {
		for _, step := range call.Steps {
			if step.Edge != nil && step.Edge.Key == edge.Key {
				taken = append(taken, edge.To)
			}
		}
	}
	testkit.Equal(t, taken, []string{"refund"})
	testkit.Contains(t, call.Note, `would go another way at node "ask"`)

	for path, want := range map[string]int{"/studio/refunds/calls": 200, "/studio/refunds/calls/a%2Fb": 200, "/studio/refunds/other": 404} {
		testkit.Equal(t, c.send("GET", path, "").Code, want)
	}
}

func TestCallsWithOneIDAreToldApartByTheirStart(t *testing.T) {
	all := refundCalls(t, 2)
	all[1].ID = "c0"
	all[1].Record = []byte(strings.Replace(string(all[1].Record), `"c1"`, `"c0"`, 1))
	c, _ := withRecords(t, all...)
	testkit.Equal(t, c.pastCall("c0").Caller, all[1].Caller)
	testkit.Equal(t, c.pastCall(fmt.Sprint("c0?started=", morning.UnixMilli())).Caller, all[0].Caller)
}

func TestACallBecomesAScenario(t *testing.T) {
	c, _ := withRecords(t, refundCalls(t, 5)...)
	c.addLogs()
	for id, want := range map[string]string{"c2": "the shop is down", "c4": "ended: user_hangup", "call_followed": "A refund for my lamp"} {
		saved := fetch[map[string]string](c, "POST", "agents/refunds/history/"+id+"/scenario", "")
		testkit.Equal(t, saved["note"]+saved["difference"], "")
		var suite scenario.Suite
		testkit.Must(t, suite.Verify(t.Context(), filepath.Join(c.Path, saved["file"]), scenario.Options{}, false).Err)
		testkit.Contains(t, c.Read(strings.Replace(saved["file"], scenario.Suffix, ".golden", 1)), want)
	}
	c.replaceInRefunds("to: refund}", "to: bye}")
	testkit.Contains(t, c.expect(200, "POST", "agents/refunds/history/c0/scenario", ""), "It stops where the flow parts from the call")
}

func TestRetellsLogs(t *testing.T) {
	c, _ := withRecords(t)
	c.addLogs()
	c.addLogs()
	list := c.listed("refunds", "")
	testkit.Equal(t, []any{list.ids(), list.Logs, list.figures()}, []any{"call_followed call_parted", 2, map[string]int{"edge:ask#1": 1}})
	testkit.Equal(t, c.listed("refunds", "q=lamp&with=slow").ids(), "call_followed")

	followed := c.pastCall("call_followed")
	testkit.Equal(t, []any{followed.Caller, followed.Length, followed.Wait, followed.Analysis.Sentiment, followed.Note},
		[]any{"+14155550177", int64(42_000), int64(2400), "Positive", ""})
	parted := c.pastCall("call_parted")
	testkit.Contains(t, parted.Note, `the call goes to "refund"`)
	testkit.Equal(t, []any{len(parted.route()), parted.Said[2].Text, parted.Length}, []any{1, "Refunded at once.", int64(-1)})

	c.replaceInRefunds("else: again", "else: refund")
	testkit.Equal(t, c.listed("refunds", "").figures(), map[string]int{"edge:ask#1": 1, "edge:ask#else": 1})

	for body, want := range map[string]string{"": "not a log", "[]": "holds no calls", `{"call_id": "a", "call_status": "ended"} {"call_id": "`: "cut off"} {
		testkit.Contains(t, c.expect(422, "POST", "agents/refunds/logs", body), want)
	}
	large, response := httptest.NewRequest(http.MethodPost, "/studio/api/agents/refunds/logs", nil), httptest.NewRecorder()
	large.ContentLength = ledger.MaxLogFile + 1
	large.Header.Set("X-API-Key", editorKey)
	c.env.Mux.ServeHTTP(response, large)
	testkit.Equal(t, []int{response.Code, c.listed("refunds", "").All}, []int{413, 2})

	c.expect(200, "DELETE", "agents/refunds/logs", "")
	testkit.Equal(t, c.listed("refunds", "").All, 0)
}

func TestAReviewSaysWhichCallsWouldHaveGoneAnotherWay(t *testing.T) {
	all := refundCalls(t, 10)
	all[9].Record, all[9].Ended = all[9].Record[:10], time.Now() // it has only just begun
	c, _ := withRecords(t, all...)
	c.addLogs()
	change := func(edit string) string {
		return `{"version":"` + c.agent("refunds").Version + `","edits":[` + edit + `]}`
	}
	impactOf := func(edit string) ledger.Impact {
		return fetch[struct{ Impact ledger.Impact }](c, "POST", "agents/refunds/review", change(edit)).Impact
	}
	reworded := impactOf(`{"path":["nodes","0","say"],"value":"What can I do?"}`)
	testkit.Equal(t, []int{reworded.Calls, reworded.Changed, reworded.Unjudged}, []int{10, 0, 1})

	const reroute = `{"path":["nodes","2","on_error"],"value":"refund"}`
	rerouted := impactOf(reroute)
	testkit.Equal(t, []int{rerouted.Calls, rerouted.Changed}, []int{10, 2})
	testkit.Equal(t, rerouted.Partings, []ledger.Parting{{
		Node: "lookup", Name: "lookup", Call: `goes to "sorry" (on_error)`, Flow: `goes to "refund" (on_error)`, Calls: 2,
		Examples: []ledger.Example{{ID: "c7", Started: all[7].Started.UnixMilli()}, {ID: "c2", Started: all[2].Started.UnixMilli()}},
	}})

	// What a saved change did is not laid at the next one's door.
	c.edit(200, "refunds", reroute)
	later := impactOf(`{"path":["nodes","5","say"],"value":"On its way."}`)
	testkit.Equal(t, []int{later.Calls, later.Changed, later.Unjudged}, []int{8, 0, 3})
}
