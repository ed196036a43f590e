// Command callflow-load measures a callflow binary under many WebSocket calls at
// once, each turn with an MCP call: first in memory only, and then durable. All of it runs on loopback.
//
//	go build ./cmd/callflow && go run ./cmd/callflow-load ./callflow
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/callflow/callflow/internal/testkit/load"
)

func main() {
	var plan load.Plan
	flag.IntVar(&plan.Calls, "calls", 2000, "calls that are open at once")
	flag.IntVar(&plan.Turns, "turns", 10, "turns of each call")
	flag.DurationVar(&plan.Pause, "pause", 4*time.Second, "mean pause before each turn")
	flag.StringVar(&plan.DB, "db", "", "the URL of a spare PostgreSQL database, in place of a new SQLite file")
	limit := flag.Duration("limit", 10*time.Minute, "give up after this long")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() != 1 {
		log.Fatal("usage: callflow-load [flags] PATH-OF-CALLFLOW")
	}
	if err := compare(flag.Arg(0), plan, *limit); err != nil {
		log.Fatal(err)
	}
}

func compare(command string, plan load.Plan, limit time.Duration) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for _, kind := range []string{"memory-only", "durable"} {
		plan.InMemory = kind != "durable"
		report, err := load.Run(ctx, command, plan)
		if err != nil {
			return err
		}
		fmt.Printf("%d %s calls at once, %d turns, %d MCP calls; every reply was right\n", plan.Calls, kind, report.Turns, report.ToolCalls)
		fmt.Printf("  turn: p50 %v, p99 %v, max %v\n", report.P50.Round(time.Microsecond), report.P99.Round(time.Microsecond), report.Max.Round(time.Microsecond))
		fmt.Printf("  server memory: %.0f MB idle, %.0f MB with the calls, %.0f kB a call\n",
			report.IdleBytes/1e6, report.HeldBytes/1e6, (report.HeldBytes-report.IdleBytes)/1e3/float64(plan.Calls))
	}
	return nil
}
