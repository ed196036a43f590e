// Command wait measures how long a caller waits for the agent's first word, over each
// different turn of the scenarios that gen writes for some flows. docs/latency.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/latency"
	"github.com/callflow/callflow/interpreter"
)

func main() {
	delay := flag.Duration("delay", 100*time.Millisecond, "how long the stand-in takes over a request")
	flag.Parse()
	if err := run(context.Background(), flag.Args(), *delay, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "wait:", err)
		os.Exit(1)
	}
}

// A setting names one way to ask. Its ways are those of --lookahead.
type setting struct {
	name       string
	oneAtATime bool
	ways       int
}

var settings = []setting{{"one at a time", true, 0}, {"default", false, 0}, {"--lookahead 2", false, 2}, {"--lookahead 4", false, 4}}

// A row is one setting's totals.
type row struct {
	delays []int
	tokens tokenCount
}

func run(ctx context.Context, paths []string, delay time.Duration, out io.Writer) error {
	flows, err := turnsOf(ctx, paths, out)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "setting\tturns\tmean delays\tp95\trequests\tinput tokens\tratio\tuncached, tools first\tuncached, system first")
	first := 0
	for _, s := range settings {
		r, err := measure(ctx, flows, s, delay)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		if first == 0 {
			first = max(r.tokens.all, 1)
		}
		fmt.Fprintf(table, "%s\t%d\t%.2f\t%d\t%d\t%d\t%.2f\t%d\t%d\n", s.name, len(r.delays), r.mean(), r.p95(),
			r.tokens.requests, r.tokens.all, float64(r.tokens.all)/float64(first), r.tokens.toolsFirst, r.tokens.systemFirst)
	}
	return table.Flush()
}

// turnsOf returns the turns of each flow that loads.
func turnsOf(ctx context.Context, paths []string, log io.Writer) (flows [][]*latency.Turn, err error) {
	for _, path := range paths {
		f, err := flow.Load(path)
		if _, invalid := errors.AsType[flow.Problems](err); invalid {
			fmt.Fprintf(log, "left out %s, which has errors\n", path)
			continue
		} else if err != nil {
			return nil, err
		}
		turns, err := latency.Turns(ctx, f, analysis.Options{})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		flows = append(flows, turns)
	}
	if flows == nil {
		return nil, errors.New("give the files of some flows")
	}
	return flows, nil
}

// measure plays the flows side by side, and each one's turns in order.
func measure(ctx context.Context, flows [][]*latency.Turn, s setting, delay time.Duration) (row, error) {
	measures, failures := make([][]latency.Measure, len(flows)), make([]error, len(flows))
	var playing sync.WaitGroup
	for i, turns := range flows {
		playing.Go(func() {
			how := latency.Setting{OneAtATime: s.oneAtATime, Lookahead: interpreter.NewLookahead(s.ways), Delay: delay}
			for _, turn := range turns {
				measured, err := turn.Play(ctx, how)
				measures[i] = append(measures[i], measured)
				failures[i] = errors.Join(failures[i], err)
			}
		})
	}
	playing.Wait()
	var r row
	for _, ofFlow := range measures {
		var seen cache
		for _, measured := range ofFlow {
			r.delays = append(r.delays, int(measured.Wait.Round(delay)/delay))
			for _, request := range measured.Requests {
				r.tokens.add(request, &seen)
			}
		}
	}
	return r, errors.Join(failures...)
}

func (r row) mean() float64 {
	sum := 0
	for _, delays := range r.delays {
		sum += delays
	}
	return float64(sum) / float64(len(r.delays))
}

func (r row) p95() int { return slices.Sorted(slices.Values(r.delays))[(len(r.delays)*95+99)/100-1] }
