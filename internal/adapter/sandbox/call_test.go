package sandbox

import (
	"testing"
	"time"

	"github.com/callflow/callflow/nodes"
)

func TestRunOffline(t *testing.T) {
	now := time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)
	run := func(code string, limit time.Duration) (nodes.ToolResult, bool) {
		return RunOffline(t.Context(), &nodes.ToolCall{Timeout: limit, Script: &nodes.Script{Code: code}}, now)
	}
	for code, want := range map[string]string{
		`return [Date.now(), new Date(), new Date().getHours()]`:                          `[1767603600000,"2026-01-05T09:00:00.000Z",9]`,
		`return [new Date(0), new Date(2020, 1, 2), Date.UTC(1970, 0, 2)]`:                `["1970-01-01T00:00:00.000Z","2020-02-02T00:00:00.000Z",86400000]`,
		`return [new Date() instanceof Date, Date().slice(0, 15)]`:                        `[true,"Mon Jan 05 2026"]`,
		`class Day extends Date {}; return [+new Day(), +new (new Date().constructor)()]`: `[1767603600000,1767603600000]`,
	} {
		if got, fetched := run(code, 0); got.Text != want || fetched {
			t.Errorf("%s\ngot %+v, fetched %v; want %s", code, got, fetched, want)
		}
	}

	const dice = `const r = [Math.random(), Math.random()]; if (r[0] === r[1] || r.some(x => x < 0 || x >= 1)) throw r; return r`
	first, _ := run(dice, 0)
	if second, _ := run(dice, 0); first.IsError || first.Text == "" || first.Text != second.Text {
		t.Errorf("Math.random gave %+v, then %+v", first, second)
	}
	if got, fetched := run(`try { await fetch("https://example.com") } catch { return 1 }`, 0); got.Text != "1" || !fetched {
		t.Errorf("a caught fetch gave %+v, fetched %v", got, fetched)
	}
	if got, _ := run(`for (;;);`, 100*time.Millisecond); got.Failure != "timed out after 100ms" {
		t.Errorf("endless code gave %+v", got)
	}
}
