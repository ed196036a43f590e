package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/callflow/callflow/internal/drive/nomodel"
	"github.com/callflow/callflow/nodes"
)

// Options say who takes part in the calls, and how many there are.
type Options struct {
	// Model is the agent's, and by default the caller's and the judge's.
	Model, CallerModel, JudgeModel nodes.Model
	// Caller and Grader replace those two models.
	Caller Caller
	Grader Grader
	// Variables, Runs and MinPass beat each case's own. MinPass is a percentage.
	Variables map[string]string
	Runs      int
	MinPass   float64
	// Parallel bounds the calls under way.
	Parallel int
	// SaveDir, if set, gets a scenario and a golden for each failed run.
	SaveDir string
	// Progress hears of each turn and run, from any goroutine. Finished gets each result, in the order of the cases.
	Progress func(status string)
	Finished func(*Result)
}

func (o *Options) complete(cases []*Case) error {
	switch {
	case o.Runs < 0 || o.Runs > MaxRuns:
		return fmt.Errorf("the number of runs must be from 1 to %d", MaxRuns)
	case o.Parallel < 0 || o.Parallel > MaxParallel:
		return fmt.Errorf("the number of calls at once must be from 1 to %d", MaxParallel)
	case o.MinPass != 0 && !isPercent(o.MinPass):
		return fmt.Errorf("the share of runs to pass %w", errPercent)
	case o.Model == nil && o.CallerModel == nil && o.Caller == nil:
		return errors.New("an eval needs a caller, or a model to play one")
	}
	for _, c := range cases {
		if len(c.criteria) > 0 && o.Model == nil && o.JudgeModel == nil && o.Grader == nil {
			return fmt.Errorf("%s needs a grader, or a model to judge it", c.Name)
		}
	}
	if o.Model == nil {
		o.Model = nomodel.Model{}
	}
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	if o.Finished == nil {
		o.Finished = func(*Result) {}
	}
	return nil
}

func (c *Case) runsWith(options *Options) int {
	if c.Err != nil {
		return 0
	}
	return cmp.Or(options.Runs, c.runs, DefaultRuns)
}

// CountRuns returns how many calls the cases take.
func (o *Options) CountRuns(cases []*Case) (runs int) {
	for _, c := range cases {
		runs += c.runsWith(o)
	}
	return runs
}

// A batch is the runs of one case. Those that were stopped stay nil.
type batch struct {
	*Case
	runs []*Run
	left sync.WaitGroup
}

// Evaluate runs the cases. If ctx ends first, or a run cannot be saved, the
// report comes with the error. A case that did not finish counts as an error.
func Evaluate(ctx context.Context, cases []*Case, options Options) (*Report, error) {
	if err := options.complete(cases); err != nil {
		return nil, err
	}
	batches := make([]*batch, len(cases))
	progress := &progress{show: options.Progress, total: options.CountRuns(cases)}
	for i, c := range cases {
		batches[i] = &batch{Case: c, runs: make([]*Run, c.runsWith(&options))}
		batches[i].left.Add(len(batches[i].runs))
	}
	go startRuns(ctx, batches, &options, progress)

	report := &Report{Cases: []*Result{}, Flows: []*FlowEdges{}}
	var unsaved error
	for _, b := range batches {
		b.left.Wait()
		result := b.summarise(cmp.Or(options.MinPass, b.minPass, 100))
		if options.SaveDir != "" {
			unsaved = errors.Join(unsaved, result.save(context.WithoutCancel(ctx), options.SaveDir))
		}
		report.add(result)
		options.Finished(result)
	}
	return report, errors.Join(context.Cause(ctx), unsaved)
}

func startRuns(ctx context.Context, batches []*batch, options *Options, progress *progress) {
	slots := make(chan struct{}, cmp.Or(options.Parallel, DefaultParallel))
	for _, b := range batches {
		for i := range b.runs {
			slots <- struct{}{}
			go func() {
				defer func() { <-slots }()
				defer b.left.Done()
				if ctx.Err() != nil {
					return
				}
				if run := b.run(ctx, options, i+1, progress.turn); ctx.Err() == nil {
					b.runs[i] = run
					progress.finish(run)
				}
			}()
		}
	}
}

type progress struct {
	show  func(string)
	total int

	mu                     sync.Mutex
	done, notPassed, turns int
}

func (p *progress) turn() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.turns++
	p.tell()
}

func (p *progress) finish(run *Run) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	if run.Status != Passed {
		p.notPassed++
	}
	p.tell()
}

func (p *progress) tell() {
	p.show(fmt.Sprintf("%d of %d runs done, %d not passed; %d turns so far", p.done, p.total, p.notPassed, p.turns))
}
