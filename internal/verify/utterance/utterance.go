// Package utterance gives the caller of generated scenarios real words. A model
// writes them once, and they are kept in a [Book], so that tests need no model.
package utterance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/nodes"
)

// Options say where words come from.
type Options struct {
	// Book has the words so far, and gets the new ones.
	Book *Book
	// Model, if set, is asked for those that the book lacks, Parallel at a time.
	Model    nodes.Model
	Parallel int
	Progress func(status string)
}

// A Summary says how much of a suite has real words.
type Summary struct {
	// Turns counts the different things that the caller has to say, and Worded those that have words.
	Turns  int `json:"turns"`
	Worded int `json:"worded"`
	// NearMisses counts the scenarios that were added.
	NearMisses int       `json:"near_misses"`
	Problems   []Problem `json:"problems"`
}

// A Problem is a turn that lacks words or values.
type Problem struct {
	Node string `json:"node"`
	// For is what the words were to say.
	For    string `json:"for"`
	Reason string `json:"reason"`
}

func (p Problem) String() string { return fmt.Sprintf("node %q: %s: %s", p.Node, p.For, p.Reason) }

// A rewriter is the work on one suite.
type rewriter struct {
	Options
	flow *flow.Flow
	// cues holds each different one, in the order that they came up.
	cues []*cue
	// notes holds, by a cue's key, what went wrong with it.
	notes map[string]string
	used  map[string]bool
}

// Rewrite puts words into the suite's scenarios, which keep their paths, and adds a
// near miss for each edge that words decide. After an error the suite is as it
// was, and the book has all that the model gave.
func Rewrite(ctx context.Context, f *flow.Flow, suite *analysis.Suite, options Options) (Summary, error) {
	r := &rewriter{Options: options, flow: f, notes: map[string]string{}, used: map[string]bool{}}
	var calls []*call
	for i, test := range suite.Tests {
		r.Progress(fmt.Sprintf("read %d of %d scenarios", i, len(suite.Tests)))
		c, err := readCall(ctx, f, test)
		if err != nil {
			return Summary{}, cmp.Or(context.Cause(ctx), err)
		}
		calls = append(calls, c)
	}
	misses := nearMissesOf(f, calls)
	r.collectCues(calls, misses)
	if r.Model != nil {
		if err := r.askAll(ctx); err != nil {
			return Summary{}, err
		}
	}
	var tests []analysis.Test
	for i, c := range calls {
		r.Progress(fmt.Sprintf("rewrote %d of %d scenarios", i, len(calls)))
		tests = append(tests, r.reword(ctx, c))
	}
	for _, miss := range misses {
		if test, scripted := r.scriptNearMiss(ctx, miss); scripted {
			tests = append(tests, test)
		}
	}
	if ctx.Err() != nil {
		return Summary{}, context.Cause(ctx)
	}
	summary := r.summary()
	summary.NearMisses = len(tests) - len(calls)
	if r.Model != nil && len(r.used) == 0 && len(r.cues) > 0 {
		return summary, errors.New("the model gave no words that can be used")
	}
	suite.Tests = tests
	return summary, nil
}

func (r *rewriter) collectCues(calls []*call, misses []*nearMiss) {
	seen := map[string]bool{}
	add := func(c *cue) {
		if key := c.key(); !seen[key] {
			seen[key] = true
			r.cues = append(r.cues, c)
		}
	}
	for _, c := range calls {
		for _, t := range c.turns {
			add(t.cue)
		}
	}
	for _, miss := range misses {
		add(miss.cue)
	}
}

// askAll stops at the first request that fails, since the client has tried it again already.
func (r *rewriter) askAll(ctx context.Context) error {
	open := slices.DeleteFunc(slices.Clone(r.cues), func(c *cue) bool { return r.Book.find(c) != nil })
	answers := make([]answer, len(open))
	var done atomic.Int64
	showProgress := func(count int64) { r.Progress(fmt.Sprintf("the model has written %d of %d lines", count, len(open))) }
	showProgress(0)
	group, asking := errgroup.WithContext(ctx)
	group.SetLimit(r.Parallel)
	for i, c := range open {
		group.Go(func() (err error) {
			if asking.Err() != nil {
				return asking.Err()
			}
			answers[i], err = ask(asking, r.Model, c)
			if err != nil {
				return fmt.Errorf("the model failed: %w", err)
			}
			showProgress(done.Add(1))
			return nil
		})
	}
	err := group.Wait()
	for i, c := range open {
		r.notes[c.key()] = answers[i].fault
		if answers[i].line != nil {
			r.Book.add(c.purpose, answers[i].line)
		}
	}
	return cmp.Or(context.Cause(ctx), err)
}

const takesAnotherPath = "the words in " + FileName + " lead the call another way; change or delete them there"

// reword gives each turn its words from the book, but for those that would change the path.
func (r *rewriter) reword(ctx context.Context, c *call) analysis.Test {
	var found, worded []*cue
	var edits []edit
	for _, t := range c.turns {
		if said := r.Book.find(t.cue); said != nil && ctx.Err() == nil {
			found = append(found, t.cue)
			edits = append(edits, t.saying(said))
		}
	}
	steps, harmless := c.apply(edits)
	c.steps = steps // near misses start from these
	for i, tried := range found {
		if harmless[i] {
			worded = append(worded, tried)
		} else {
			r.notes[tried.key()] = takesAnotherPath
		}
	}
	if worded == nil {
		return c.test
	}
	script, err := c.scenarioOf(c.steps)
	if err != nil {
		r.settle(err, worded...)
		return c.test
	}
	test, err := analysis.NewTest(ctx, r.flow, c.test.Name, script, eventsOf(c.steps))
	r.settle(err, worded...)
	if err != nil {
		return c.test
	}
	return test
}

// settle notes that the cues' words are in a scenario, or why not.
func (r *rewriter) settle(err error, cues ...*cue) {
	for _, c := range cues {
		if err != nil {
			r.notes[c.key()] = "no scenario could script the words: " + err.Error()
		} else {
			r.used[c.key()] = true
		}
	}
}

func (r *rewriter) summary() Summary {
	summary := Summary{Problems: []Problem{}}
	for _, c := range r.cues {
		key := c.key()
		if c.misses == "" {
			summary.Turns++
		}
		if c.misses == "" && r.used[key] {
			summary.Worded++
		}
		note := r.notes[key]
		if note == "" && r.Book.find(c) == nil {
			note = FileName + " has no line for it"
		}
		if note != "" {
			summary.Problems = append(summary.Problems, Problem{c.node, c.title, note})
		}
	}
	return summary
}
