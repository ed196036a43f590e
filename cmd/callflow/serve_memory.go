package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/callflow/callflow/internal/serve/periodic"
)

const (
	// garbageRoom is the garbage that may gather between two collections, if the percentages allow.
	garbageRoom    = 48 << 20
	leastGCPercent = 33
	usualGCPercent = 100
)

// collectSooner keeps a server with thousands of calls from holding twice their size, as Go
// would let it. A small heap is collected as usual, and GOGC turns this off.
func collectSooner(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	periodic.Run(ctx, time.Second, func() {
		metrics.Read(live)
		held := max(live[0].Value.Uint64()+live[1].Value.Uint64(), 1)
		debug.SetGCPercent(int(min(max(100*garbageRoom/held, leastGCPercent), usualGCPercent)))
	})
}
