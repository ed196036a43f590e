package eval

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
)

// A Report is what eval --json prints. It counts cases, and Errors are among the Failed.
type Report struct {
	Passed int          `json:"passed"`
	Failed int          `json:"failed"`
	Errors int          `json:"errors"`
	Tokens Tokens       `json:"tokens"`
	Flows  []*FlowEdges `json:"flows"`
	Cases  []*Result    `json:"cases"`
}

// FlowEdges are the edges of one flow that any of its cases took.
type FlowEdges struct {
	File  string `json:"file"`
	Edges Edges  `json:"edges"`

	flow  *flow.Flow
	taken map[string]bool
}

// Edges counts those that calls took, of all that are drawn.
type Edges struct {
	Covered int `json:"covered"`
	Total   int `json:"total"`
}

// A Result is how a case came out.
type Result struct {
	Name   string `json:"name"`
	File   string `json:"file"`
	Status string `json:"status"`
	// Error says why the case could not run, or did not finish.
	Error      string `json:"error,omitempty"`
	PassedRuns int    `json:"passed_runs"`
	// Share, from 0 to 1, is that of the runs that passed, and Interval its 95% Wilson interval.
	Share    float64    `json:"share"`
	Interval [2]float64 `json:"interval"`
	// MinPass is the percentage that was asked for.
	MinPass     float64      `json:"min_pass"`
	Edges       Edges        `json:"edges"`
	Tokens      Tokens       `json:"tokens"`
	Divergences []Divergence `json:"divergences,omitempty"`
	Runs        []*Run       `json:"runs"`
	// Took adds up the runs.
	Took time.Duration `json:"-"`

	source *Case
	taken  map[string]bool
}

func (b *batch) summarise(minPass float64) *Result {
	r := &Result{Name: b.Name, File: b.File, MinPass: minPass, Interval: [2]float64{0, 1}, Runs: []*Run{}, source: b.Case, taken: map[string]bool{}}
	for _, run := range b.runs {
		if run != nil {
			r.add(run)
		}
	}
	if len(r.Runs) > 0 {
		r.Share = float64(r.PassedRuns) / float64(len(r.Runs))
		r.Interval = wilson(r.PassedRuns, len(r.Runs))
		r.Edges = countEdges(b.flow, r.taken)
		r.Divergences = divergences(r.Runs)
	}
	if b.Err != nil {
		r.Error = b.Err.Error()
	} else if len(r.Runs) < len(b.runs) {
		r.Error = fmt.Sprintf("stopped after %d of %d runs", len(r.Runs), len(b.runs))
	}
	switch {
	case r.Error != "" || slices.ContainsFunc(r.Runs, func(run *Run) bool { return run.Status == Errored }):
		r.Status = Errored
	case float64(100*r.PassedRuns) < minPass*float64(len(r.Runs)):
		r.Status = Failed
	default:
		r.Status = Passed
	}
	return r
}

func (r *Result) add(run *Run) {
	r.Runs = append(r.Runs, run)
	r.Tokens.add(run.Tokens)
	r.Took += run.took
	if run.Status == Passed {
		r.PassedRuns++
	}
	for _, event := range run.played.Events {
		if event.Edge != nil {
			r.taken[event.Edge.Key] = true
		}
	}
}

// Unstarted reports whether the case was stopped before any run of it had finished.
func (r *Result) Unstarted() bool { return len(r.Runs) == 0 && r.source.Err == nil }

func (report *Report) add(r *Result) {
	report.Cases = append(report.Cases, r)
	report.Tokens.add(r.Tokens)
	switch r.Status {
	case Passed:
		report.Passed++
	case Errored:
		report.Errors++
		fallthrough
	default:
		report.Failed++
	}
	f := r.source.flow
	if f == nil {
		return
	}
	index := slices.IndexFunc(report.Flows, func(edges *FlowEdges) bool { return edges.flow == f })
	if index < 0 {
		index = len(report.Flows)
		report.Flows = append(report.Flows, &FlowEdges{File: graph.Of(f).File, flow: f, taken: map[string]bool{}})
	}
	all := report.Flows[index]
	maps.Copy(all.taken, r.taken)
	all.Edges = countEdges(f, all.taken)
}

func countEdges(f *flow.Flow, taken map[string]bool) (edges Edges) {
	for _, node := range graph.Of(f).Nodes {
		for _, edge := range node.Drawn() {
			edges.Total++
			if taken[edge.Key] {
				edges.Covered++
			}
		}
	}
	return edges
}

// wilson returns the 95% score interval of a share, which holds up for few runs and at 0 and 1.
func wilson(passed, runs int) [2]float64 {
	const z = 1.959964
	n := float64(runs)
	share := float64(passed) / n
	centre := share + z*z/(2*n)
	spread := z * math.Sqrt(share*(1-share)/n+z*z/(4*n*n))
	bound := func(value float64) float64 { return math.Abs(math.Round(1e4*value/(1+z*z/n))) / 1e4 }
	return [2]float64{bound(centre - spread), bound(centre + spread)}
}
