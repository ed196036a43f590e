package studio

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/serve/calls"
	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/pasttest"
	"github.com/callflow/callflow/internal/testkit/storetest"
	"github.com/callflow/callflow/interpreter"
)

const refundsFlow = "testdata/refunds.yaml"

var morning = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)

// refundCalls returns calls c0, c1 and so on, a minute apart. Each five go the same five ways.
func refundCalls(t testing.TB, count int) []pasttest.Call {
	f, err := flow.Load(refundsFlow)
	testkit.Must(t, err)
	kinds := []pasttest.Call{
		{Words: []string{"A refund for my Teapot"}},
		{Words: []string{"The status"}, ToolTime: 300 * time.Millisecond},
		{Words: []string{"The status"}, ToolError: "the shop is down", ToolTime: 3 * time.Second},
		{Words: []string{"Hm", "Pardon", "A refund"}},
		{Words: []string{"Hm"}},
	}
	all := make([]pasttest.Call, count)
	for n := range all {
		c := kinds[n%len(kinds)]
		c.Agent, c.ID = "refunds", fmt.Sprint("c", n)
		c.Caller, c.Started = fmt.Sprintf("+1415%07d", n), morning.Add(time.Duration(n)*time.Minute)
		all[n] = c.Play(t, f)
	}
	return all
}

func withRecords(t *testing.T, all ...pasttest.Call) (c *client, records string) {
	records = t.TempDir()
	pasttest.Write(t, records, all...)
	return serve(testkit.NewFolder(t, refundsFlow), Options{RecordDir: records}, &server.Env{}), records
}

// listed asks until all calls have been read, as the page does.
func (c *client) listed(agent, query string) callList {
	c.T.Helper()
	for {
		if list := fetch[callList](c, "GET", "agents/"+agent+"/history?"+query, ""); list.Unread == 0 {
			return list
		}
	}
}

func (list callList) ids() string {
	var ids []string
	for _, call := range list.Calls {
		ids = append(ids, call.ID)
	}
	return strings.Join(ids, " ")
}

func (list callList) figures() map[string]int {
	figures := map[string]int{}
	for _, figure := range list.Figures {
		figures[figure.Kind+":"+figure.At] = figure.Calls
	}
	return figures
}

func eachPlace(t *testing.T, all []pasttest.Call, test func(*client)) {
	t.Run("folder", func(t *testing.T) {
		c, _ := withRecords(t, all...)
		test(c)
	})
	storetest.Each(t, func(t *testing.T, address string) {
		db, records := openStore(t, address), t.TempDir()
		storeCalls(t, db, all...)
		pasttest.Write(t, records, all[:2]...) // a call that is in both is listed once
		test(serve(testkit.NewFolder(t, refundsFlow), Options{RecordDir: records}, &server.Env{Store: db}))
	})
}

func TestCallsAreSearchedAndFiltered(t *testing.T) {
	eachPlace(t, refundCalls(t, 5), func(c *client) {
		second := morning.Add(time.Minute).UnixMilli()
		for query, want := range map[string]string{
			"": "c4 c3 c2 c1 c0", "order=oldest": "c0 c1 c2 c3 c4", "order=slowest": "c2 c1 c4 c3 c0", "order=longest": "c3 c4 c2 c1 c0",
			"q=teapot": "c0", "q=REFUND+pardon": "c3", "q=0000001": "c1", "q=c4": "c4", "q=is+down": "c2", "q=find_order": "c2", "q=nothing": "",
			"outcome=user_hangup": "c4", "with=failures": "c2", "with=slow": "c2", "with=loops": "c4 c3", "with=loops&q=refund": "c3",
			fmt.Sprintf("since=%d&until=%d", second, second+60_000): "c2 c1", "spot=edge:nowhere": "",
		} {
			if got := c.listed("refunds", query).ids(); got != want {
				c.T.Errorf("%s picks %q; want %q", query, got, want)
			}
		}
		failed := c.listed("refunds", "").Calls[2]
		testkit.Equal(c.T, []any{failed.Caller, failed.Outcome, failed.Length, failed.Wait, failed.FailedTools},
			[]any{"+14150000002", "agent_hangup", int64(13_000), int64(3000), []string{"find_order"}})
	})
}

func TestEachFigureCountsTheCallsThatItLists(t *testing.T) {
	eachPlace(t, refundCalls(t, 5), func(c *client) {
		list := c.listed("refunds", "")
		testkit.Equal(c.T, list.figures(), map[string]int{
			"edge:ask#1": 2, "edge:ask#2": 2, "edge:ask#else": 2, "edge:again#next": 2, "edge:lookup#next": 1, "edge:lookup#on_error": 1,
			"hangups:ask": 1, "loops:ask": 2, "loops:again": 1, "failures:lookup": 1, "slow:lookup": 1,
		})
		testkit.Equal(c.T, []int{list.MedianWait, list.Wait95, list.Elsewhere}, []int{0, 3000, 0})
		for spot, count := range list.figures() {
			testkit.Equal(c.T, c.listed("refunds", "spot="+strings.ReplaceAll(spot, "#", "%23")).Picked, count)
		}
		testkit.Equal(c.T, c.listed("refunds", "q=teapot").figures(), map[string]int{"edge:ask#1": 1})
	})
}

func TestCallsArePaged(t *testing.T) {
	c, _ := withRecords(t, refundCalls(t, 2*callsPerPage+1)...)
	for query, want := range map[string]string{"page=-1": "1 c100", "page=2": "2 c50", "page=3": "3 c0", "page=9223372036854775807": "3 c0"} {
		list := c.listed("refunds", query)
		testkit.Equal(t, fmt.Sprint(list.Page, " ", list.Calls[0].ID), want)
	}
	for query, want := range map[string]string{"page=x": "whole number", "with=x": "want one of", "order=x": "want one of", "q=" + strings.Repeat("a+", 17): "16 words"} {
		testkit.Contains(t, c.expect(400, "GET", "agents/refunds/history?"+query, ""), want)
	}
}

func TestTrafficFollowsAnEdgeThatHasMoved(t *testing.T) {
	c, _ := withRecords(t, refundCalls(t, 1)...)
	original := c.Read("refunds.yaml")
	c.Write("refunds.yaml", strings.Replace(original, "    edges:\n", "    edges:\n      - {when: last_user_message == \"money\", to: refund}\n", 1))
	testkit.Equal(t, c.listed("refunds", "").figures(), map[string]int{"edge:ask#2": 1})

	c.Write("refunds.yaml", strings.Replace(original, "to: refund}", "to: bye}", 1))
	list := c.listed("refunds", "")
	testkit.Equal(t, []int{len(list.Figures), list.Elsewhere}, []int{0, 1})
}

func TestAnAgentHasOnlyItsOwnRecords(t *testing.T) {
	flows, records := testkit.NewFolder(t), t.TempDir()
	text, err := os.ReadFile(refundsFlow)
	testkit.Must(t, err)
	for agent, ids := range map[string][]string{"support": {"a", "eu-b"}, "support-eu": {"b"}, "eu": {"support"}} {
		testkit.Must(t, os.Mkdir(filepath.Join(flows.Path, agent), 0o700))
		flows.Write(agent+"/flow.yaml", string(text))
		f, err := flow.Load(filepath.Join(flows.Path, agent, "flow.yaml"))
		testkit.Must(t, err)
		for _, id := range ids {
			morning := morning.Add(time.Duration(len(id)) * time.Minute)
			call := pasttest.Call{Agent: agent, ID: id, Started: morning}.Play(t, f)
			pasttest.Write(t, records, call)
			if id == "b" {
				testkit.Must(t, os.WriteFile(filepath.Join(records, "support-eu-by-hand.record.jsonl"), call.Record, 0o600))
				pasttest.Write(t, records, pasttest.Call{Agent: agent, ID: "damaged", Started: morning, Ended: morning, Record: []byte("{")})
			}
		}
	}
	c := serve(flows, Options{RecordDir: records}, &server.Env{})
	for agent, want := range map[string]string{
		"support": "eu-b a", "eu": "support", "support-eu": "support-eu-by-hand b 20260105T090100Z-support-eu-damaged-123",
	} {
		testkit.Equal(t, c.listed(agent, "").ids(), want)
		older := fetch[struct{ Records []recordSummary }](c, "GET", "agents/"+agent+"/records", "")
		testkit.Equal(t, len(older.Records), len(strings.Fields(want)))
	}
	c.expect(404, "GET", "agents/support/history/b", "")
	testkit.Equal(t, c.listed("support-eu", "outcome=unreadable").Picked, 1)
}

func TestATenantHasOnlyItsOwnCalls(t *testing.T) {
	all, records := refundCalls(t, 4), t.TempDir()
	db := openStore(t, storetest.New(t, "sqlite"))
	all[1].Tenant = "other/.."
	storeCalls(t, db, all[0], all[1])
	pasttest.Write(t, records, all[2])
	pasttest.Write(t, calls.RecordFolder(records, "other/.."), all[3])
	c := serve(testkit.NewFolder(t, refundsFlow), Options{RecordDir: records}, &server.Env{Store: db})
	c.addLogs()
	testkit.Equal(t, c.listed("refunds", "").ids(), "c2 call_followed c0 call_parted")
	c.key = "other"
	testkit.Equal(t, c.listed("refunds", "").ids(), "c3 c1")
	for _, id := range []string{"c0", "c2", "call_followed"} {
		c.expect(404, "GET", "agents/refunds/history/"+id, "")
	}
}

func TestStoredCallsShowWhatMayBeKept(t *testing.T) {
	storetest.Each(t, func(t *testing.T, address string) {
		all, db := refundCalls(t, 3), openStore(t, address)
		all[0].Analysis = &interpreter.Analysis{Summary: "Wants a kettle.", Sentiment: "Negative", Successful: new(false)}
		all[1].Analysis, all[1].Storage = all[0].Analysis, "everything_except_pii"
		all[2].Agent, all[2].SwappedTo = "front", "refunds"
		storeCalls(t, db, all...)
		flows := testkit.NewFolder(t, refundsFlow)
		flows.Write("front.yaml", "nodes: [{id: swap, type: agent_swap, agent_id: refunds}]")
		c := serve(flows, Options{}, &server.Env{Store: db})

		for query, want := range map[string]string{"": "c2 c1 c0", "q=kettle": "c0", "q=0000001": "", "with=negative": "c1 c0", "with=unsuccessful": "c1 c0"} {
			testkit.Equal(t, c.listed("refunds", query).ids(), want)
		}
		testkit.Equal(t, c.listed("front", "outcome=agent_swap").ids(), "c2")
		testkit.Contains(t, c.expect(200, "GET", "agents/refunds/history/c0", ""), "Wants a kettle.", "Teapot")
		basic := c.expect(200, "GET", "agents/refunds/history/c1", "")
		testkit.Contains(t, basic, `"steps":[]`, "data_storage_setting")
		testkit.Equal(t, strings.Contains(basic, "kettle") || strings.Contains(basic, "+1415"), false)

		rows, err := db.Calls(t.Context(), store.Search{Tenant: "default", IDs: []string{"c0"}, Until: time.Now().UnixMilli(), Limit: 1})
		testkit.Must(t, err)
		testkit.Must(t, db.DeleteCall(t.Context(), rows[0]))
		c.expect(404, "GET", "agents/refunds/history/c0", "")
		testkit.Equal(t, c.listed("refunds", "fresh").ids(), "c2 c1")
	})
}

func TestALiveCallAppearsOnceItIsSwappedToTheAgent(t *testing.T) {
	call, db := refundCalls(t, 1)[0], openStore(t, storetest.New(t, "sqlite"))
	flows := testkit.NewFolder(t, refundsFlow)
	flows.Write("front.yaml", "nodes: [{id: swap, type: agent_swap, agent_id: refunds}]")
	c := serve(flows, Options{}, &server.Env{Store: db})
	call.Agent, call.Reason = "front", ""
	for version, swappedTo := range []string{"", "refunds"} {
		call.SwappedTo = swappedTo
		change := changeOf(t, call, map[string]bool{})
		change.Call.Stage, change.Call.Ended = store.StageLive, time.Time{}
		change.Live.Version, change.Live.Closed = int64(version), time.Time{}
		_, err := db.SaveCalls(t.Context(), []*store.CallChange{change})
		testkit.Must(t, err)
		testkit.Equal(t, c.listed("refunds", "outcome=live").Picked, version)
	}
}

func TestARecordIsFollowedWhileItGrows(t *testing.T) {
	c, records := withRecords(t)
	testkit.Equal(t, c.listed("refunds", "").ids(), "")
	call := refundCalls(t, 1)[0]
	lines := strings.SplitAfter(string(call.Record), "\n")
	for _, stage := range []struct {
		lines   int
		written time.Time
		want    string
	}{{0, time.Now(), "live"}, {2, time.Now(), "live"}, {3, time.Now(), "agent_hangup"}, {2, morning, "unfinished"}} {
		call.Record, call.Ended = []byte(strings.Join(lines[:stage.lines], "")), stage.written
		pasttest.Write(t, records, call)
		list := c.listed("refunds", "")
		testkit.Equal(t, []any{list.All, list.Calls[0].Outcome}, []any{1, stage.want})
	}
}
