// Command bench times callflow, cloudwego/eino and plain Go on the same
// workloads, in one run. docs/speed.md describes them.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"syscall"
	"text/tabwriter"
	"time"
)

// Figures are nanoseconds for one node or one turn.
type figures struct {
	Callflow float64 `json:"callflow"`
	Eino     float64 `json:"eino"`
	Floor    float64 `json:"floor"`
}

const rounds = 15

func main() {
	asJSON := flag.Bool("json", false, "print the figures as one JSON object")
	batch := flag.Duration("batch", 60*time.Millisecond, "how long a job is repeated in each round")
	flag.Parse()
	// With one thread, the garbage collector's work is in every figure.
	runtime.GOMAXPROCS(1)
	if err := run(os.Stdout, *asJSON, *batch); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, asJSON bool, batch time.Duration) error {
	results := map[string]figures{}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "ns\tcallflow\teino\tfloor\teino/callflow\t")
	for _, w := range workloads() {
		f, err := w.measure(batch)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		results[w.name] = f
		fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%.0f\t%.1f\t\n", w.name, f.Callflow, f.Eino, f.Floor, f.Eino/f.Callflow)
	}
	if asJSON {
		return json.NewEncoder(out).Encode(results)
	}
	return table.Flush()
}

// measure gives each job's median round. The jobs take turns, so that a change
// in the machine's load falls on all three.
func (w workload) measure(batch time.Duration) (figures, error) {
	var times [3][]float64
	for range rounds {
		for i, do := range []job{w.callflow, w.eino, w.floor} {
			each, err := repeat(do, batch)
			if err != nil {
				return figures{}, err
			}
			times[i] = append(times[i], each/float64(w.units))
		}
	}
	return figures{median(times[0]), median(times[1]), median(times[2])}, nil
}

// repeat returns the nanoseconds of processor time that one run of a job takes.
func repeat(do job, batch time.Duration) (float64, error) {
	runtime.GC() // of the last job's garbage
	start, runs := processorTime(), 0
	for {
		for range runs/4 + 1 { // reading the clock costs as much as a short job
			if err := do(); err != nil {
				return 0, err
			}
			runs++
		}
		if used := processorTime() - start; used >= batch {
			return float64(used) / float64(runs), nil
		}
	}
}

// processorTime leaves out the time in which other programs ran.
func processorTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func median(values []float64) float64 {
	slices.Sort(values)
	return math.Round(values[len(values)/2]*10) / 10
}
