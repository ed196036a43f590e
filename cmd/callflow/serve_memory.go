package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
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
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		metrics.Read(live)
		held := max(live[0].Value.Uint64()+live[1].Value.Uint64(), 1)
		debug.SetGCPercent(int(min(max(100*garbageRoom/held, leastGCPercent), usualGCPercent)))
	}
}
