package browsertest

import (
	"os"
	"regexp"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/callflow/callflow/internal/testkit"
)

// busyMilliseconds returns the processor time that the page's main thread has used.
func (p *page) busyMilliseconds() float64 {
	p.T.Helper()
	result, err := chromedp.Call(p.ctx, performance.GetMetrics, cdp.Empty{})
	testkit.Must(p.T, err)
	for _, metric := range result.Metrics {
		if metric.Name == "TaskDuration" {
			return metric.Value * 1000
		}
	}
	p.T.Fatal("Chromium reports no TaskDuration")
	return 0
}

// With -v it also logs the figures of docs/studio.md.
func TestALargeGraph(t *testing.T) {
	const path, node = repository + "/../shared/data/large-flow.json", "node-1772566858962"
	if _, err := os.Stat(path); err != nil {
		testkit.Missing(t, "large flow")
	}
	flows := testkit.NewFolder(t, path, ordersFlow)
	before := flows.Read("large-flow.json")
	p := newBrowser(t).serve(flows, withKey)
	p.see("large-flow.json")
	_, err := chromedp.Call(p.ctx, performance.Enable, performance.EnableParams{TimeDomain: performance.EnableTimeDomainThreadTicks})
	testkit.Must(t, err)
	measure := func(what string, work func()) {
		start := p.busyMilliseconds()
		work()
		t.Logf("%s: %.0f ms", what, p.busyMilliseconds()-start)
	}

	measure("open", func() {
		p.click("large-flow")
		p.until(`document.querySelector(".link")`)
		p.spot(card(node))
	})
	t.Log("nodes and edges:", wait[[]int](p, `return [".card", ".link"].map((kind) => document.querySelectorAll(kind).length)`))
	from := p.spot(card(node) + " header")
	to := point{from[0] - 30, from[1] - 200}
	measure("20 steps of a drag", func() { p.pull(from, to) })
	measure("drop and save", func() {
		p.drop(to)
		p.until(`named("button", "Undo")`)
	})
	after := p.Read("large-flow.json")
	positions := regexp.MustCompile(`"display_position":\{[^}]*\}`)
	was, moved := positions.FindAllString(before, -1), 0
	for i, position := range positions.FindAllString(after, -1) {
		if position != was[i] {
			moved++
		}
	}
	testkit.Equal(t, moved, 1)
	testkit.Equal(t, positions.ReplaceAllString(after, ""), positions.ReplaceAllString(before, ""))

	measure("automatic layout", func() {
		p.click("Automatic")
		p.until(`document.querySelector(".link-label")`)
	})
}
