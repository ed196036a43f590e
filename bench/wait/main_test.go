package main

import (
	"io"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/nodes"
)

// On a fake clock the figures count round trips exactly, so this times nothing.
func TestTheWaitOnRealFlows(t *testing.T) {
	paths, _ := filepath.Glob("../../../shared/corpus/*.json")
	if paths == nil {
		testkit.Missing(t, "corpus")
	}
	flows, err := turnsOf(t.Context(), paths, io.Discard)
	testkit.Must(t, err)
	synctest.Test(t, func(t *testing.T) {
		var rows []row
		for _, s := range []setting{{oneAtATime: true}, {}, {ways: 4}} {
			r, err := measure(t.Context(), flows, s, time.Second)
			testkit.Must(t, err)
			rows = append(rows, r)
		}
		plain, usual := rows[0], rows[1]
		ahead := rows[2]
		if plain.mean() < 2.5 || usual.mean() > 2.2 || ahead.mean() > 1.45 {
			t.Errorf("the means are %.2f, %.2f and %.2f", plain.mean(), usual.mean(), ahead.mean())
		}
		if usual.p95() > 4 || ahead.p95() > 2 || usual.tokens.all >= plain.tokens.all {
			t.Errorf("p95 is %d and %d, and the default takes %d tokens against %d", usual.p95(), ahead.p95(), usual.tokens.all, plain.tokens.all)
		}
	})
}

func TestOnlyALongPrefixCountsAsCached(t *testing.T) {
	for size, want := range map[int]bool{leastCached * bytesPerToken: true, leastCached: false} {
		var seen cache
		var count tokenCount
		for _, name := range []string{"first", "second"} {
			request := &nodes.ModelRequest{Messages: []nodes.Message{{Content: string(make([]byte, size))}}, Functions: []nodes.Function{{Name: name}}}
			count.add(request, &seen)
		}
		testkit.Equal(t, count.toolsFirst, count.all)
		testkit.Equal(t, count.systemFirst < count.all, want)
	}
}
