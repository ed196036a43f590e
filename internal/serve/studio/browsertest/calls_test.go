package browsertest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/pasttest"
	"github.com/callflow/callflow/internal/testkit/voicetest"
)

const refundsFlow = "../testdata/refunds.yaml"

func TestCallsPage(t *testing.T) {
	b := newBrowser(t)
	t.Run("search, filters and pages", func(t *testing.T) { testCallList(b.withRecords(t, "/calls")) })
	t.Run("chart", func(t *testing.T) { testChart(b.withRecords(t, "/calls")) })
	t.Run("one call", func(t *testing.T) { testPastCall(b.withRecords(t, "/calls/c2")) })
	t.Run("impact", func(t *testing.T) { testImpact(b.withRecords(t, "")) })
	t.Run("live call", func(t *testing.T) {
		testLiveCall(b.serve(testkit.NewFolder(t, refundsFlow), "/calls"+withKey, "--record", t.TempDir()))
	})
	t.Run("retell's logs", func(t *testing.T) { testLogs(b.serve(testkit.NewFolder(t, refundsFlow), "/calls"+withKey)) })
}

// withRecords serves 60 calls, c0 to c59, an hour apart. Each three go the same three ways.
func (b browser) withRecords(t *testing.T, path string) *page {
	f, err := flow.Load(refundsFlow)
	testkit.Must(t, err)
	kinds := []pasttest.Call{
		{Words: []string{"A refund"}},
		{Words: []string{"Hm"}},
		{Words: []string{"The status"}, ToolError: "the shop is down", ToolTime: 3 * time.Second},
	}
	records := t.TempDir()
	for n := range 60 {
		call := kinds[n%len(kinds)]
		call.Agent, call.ID = "refunds", fmt.Sprint("c", n)
		call.Caller, call.Started = fmt.Sprintf("+14155550%03d", n), time.Now().Add(time.Duration(n-60)*time.Hour+30*time.Minute)
		pasttest.Write(t, records, call.Play(t, f))
	}
	return b.serve(testkit.NewFolder(t, refundsFlow), path+withKey, "--record", records)
}

func (p *page) seeCalls(count int, first string) {
	p.T.Helper()
	p.until(`seen(".call-table a").length === %s && seen(".call-table a")[0].title === %s`, count, first)
}

func (p *page) seeLitEdges(labels string) {
	p.T.Helper()
	p.until(`seen(".link-label.lit").map((e) => e.title).sort().join(" | ") === %s`, labels)
}

func testCallList(p *page) {
	p.seeCalls(50, "c59")
	p.until(`/\+14155550059\s+Agent ended\s+find_order\s+0:13\s+3\.0 s/.test(seen("tbody tr")[0].innerText)`)
	p.click("Next page")
	p.seeCalls(10, "c9")
	p.choose("Outcome", "Caller hung up")
	p.seeCalls(20, "c58")
	p.choose("Period", "Last 24 hours")
	p.seeCalls(8, "c58")
	p.click("Time")
	p.seeCalls(8, "c37")
	testkit.Must(p.T, chromedp.Do(p.ctx, chromedp.Reload()))
	p.seeCalls(8, "c37")

	p.fill("Search calls", "shop is down")
	p.click("Show all calls")
	p.seeCalls(50, "c59")
	p.choose("Trouble", "A tool failed")
	p.fill("Search calls", "5550005")
	p.seeCalls(1, "c5")
	p.click("+14155550005")
	p.see("the shop is down")
	p.until(`location.pathname === "/studio/refunds/calls/c5"`)
	p.until(`!history.back()`)
	p.seeCalls(1, "c5")

	p.click("Node")
	p.until(`location.pathname + location.search === "/studio/refunds"`)
	p.click("Calls")
	p.seeCalls(1, "c5")
}

func testChart(p *page) {
	for figure, first := range map[string]string{
		"20 calls (33%) went from ask to refund": "c57", "20 calls (33%) hung up at ask": "c58", "20 calls (33%) came round again to ask": "c58",
		"20 calls (33%) had a tool fail at lookup": "c59", "20 calls (33%) had a slow turn at lookup": "c59",
	} {
		p.click(figure)
		p.seeCalls(20, first)
		p.click("Calls that " + strings.TrimPrefix(figure, "20 calls (33%) "))
		p.seeCalls(50, "c59")
	}
	p.choose("Trouble", "A tool failed")
	p.until(`seen(".figure.traffic").map((e) => e.title).sort().join() === %s`,
		"20 calls (100%) went from ask to lookup,20 calls (100%) went from lookup to sorry")
}

func testPastCall(p *page) {
	const path = `last_user_message contains "status"`
	p.see("9 of 9")
	p.until(`seen(".link-label.lit").length === 2`)
	p.press(kb.ArrowLeft + kb.ArrowLeft + kb.ArrowLeft + kb.ArrowLeft)
	p.see("5 of 9")
	p.seeLitEdges(path)
	p.press(kb.ArrowRight)
	p.see("6 of 9")

	p.click("Save as scenario")
	p.see("Saved as c2.scenario.yaml")
	testkit.Contains(p.T, p.Read("c2.golden"), "failed find_order: Error: the shop is down")

	p.Write("refunds.yaml", strings.Replace(p.Read("refunds.yaml"), "    edges:\n", "    edges:\n      - {when: last_user_message == \"Bye\", to: bye}\n", 1))
	p.see("The flow as this call ran it")
	p.seeLitEdges(path)
	p.click("Back to the list")
	p.until(`named("button", "20 calls (33%%) went from ask to lookup") && seen(".link-label").some((e) => e.title.includes("Bye"))`)
}

func testImpact(p *page) {
	p.click("ask")
	p.fill("Condition of edge 1", `last_user_message contains "money"`)
	p.click("Save")
	p.see("20 of 60 recent calls would have gone another way")
	p.until(`named("a", "c57").pathname === "/studio/refunds/calls/c57"`)
	testkit.Equal(p.T, strings.Contains(p.Read("refunds.yaml"), "money"), false)
}

func testLiveCall(p *page) {
	p.see("No calls yet")
	server, _, _ := strings.Cut(p.link, "/studio/")
	call := voicetest.Call{Server: func() string { return server }, Key: editorKey, Agent: "refunds", ID: "on-air", From: "+14155550100", Socket: true}
	defer call.HangUp()
	say := func(words string) {
		_, err := call.Say(p.T.Context(), words)
		testkit.Must(p.T, err)
	}
	say("")
	say("Hm")
	p.seeCalls(1, "on-air")
	p.until(`seen("tbody .outcome.live").length === 1`)
	p.click("+14155550100")
	p.see("Sorry?")
	say("A refund")
	p.see("Refunded.")
	call.HangUp()
	p.see("Agent ended")
	p.click("Back to the list")
	p.until(`named("button", "1 call (100%%) went from ask to refund") && seen("tbody tr").length === 1`)
}

func testLogs(p *page) {
	const logs = "../testdata/retell-calls.json"
	text, err := os.ReadFile(logs)
	testkit.Must(p.T, err)
	p.see("No calls yet")
	p.until(`(() => {
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File(["{}"], "other.json"));
		dataTransfer.items.add(new File([%s], "calls.json"));
		return !seen(".no-calls")[0].dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
	})()`, string(text))
	p.see("other.json: Not a log from Retell")
	p.seeCalls(2, "call_followed")
	p.click("Remove logs")
	p.see("No calls yet")

	path, err := filepath.Abs(logs)
	testkit.Must(p.T, err)
	testkit.Must(p.T, chromedp.Do(p.ctx, chromedp.SetUploadFiles(".filters input[type=file]", []string{path})))
	p.click("+14155550177")
	p.see("A broken lamp was refunded.")
	p.see("amount 12.5")
	p.seeLitEdges(`last_user_message contains "refund"`)
	p.click("Back to the list")
	p.click("call_parted")
	p.click("All that was said")
	p.see("Refunded at once.")
}
