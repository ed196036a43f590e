package studio

import (
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/analysis"
)

func TestFindingsOutlastOnlyAMove(t *testing.T) {
	const text = "nodes:\n  - id: a\n    say: Hi.\n    next: b\n  - {id: b, type: branch, oops: 1}\n  - {id: c, type: end}\n"
	c := open(t)
	c.Write("a.yaml", text)
	before, err := readSnapshot(c.env.Agents.Get("a"))
	testkit.Must(t, err)
	for changed, carried := range map[string]bool{
		text + "layout:\n  a: {x: 1, y: 2}\n":                                        true,
		replaced(text, "    next:", "    display_position: {x: 1, y: 2}\n    next:"): true,
		"layout:\n  a: {x: 1, y: 2}\n" + text:                                        false,
		replaced(text, "{id: b,", "{id: b, display_position: {x: 100, y: 2},"):       true,
		replaced(text, "next: b", "next: c"):                                         false,
		text + "rules: [{node: b, at_most: 0}]\n":                                    false,
	} {
		var cache findingCache
		_, err := cache.of(t.Context(), before)
		testkit.Must(t, err)
		after, err := snapshotWith(before.agent, []byte(changed))
		testkit.Must(t, err)
		p := proposal{before, after}
		if moved, only := p.onlyMoves(); only {
			cache.carryOver(p, moved)
		}
		kept, found := cache.find(after)
		testkit.Equal(t, found, carried)
		if found {
			fresh, err := analysis.Run(t.Context(), after.flow, analysis.Options{})
			testkit.Must(t, err)
			testkit.Equal(t, len(fresh.Problems) > 2, true)
			testkit.Equal(t, kept.Problems, fresh.Problems)
		}
	}
}
