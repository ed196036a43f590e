// Package generate writes the scenarios that cover a flow: it finds the calls, gives
// their caller words, and puts them in a folder.
package generate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/coverage"
	"github.com/callflow/callflow/internal/verify/label"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/internal/verify/utterance"
	"github.com/callflow/callflow/nodes"
)

// DefaultParallel is how many requests for words are made at once.
const DefaultParallel = 4

// Options say where the scenarios go, and where their words come from.
type Options struct {
	Folder string
	Search analysis.Options
	// Model, if set, is asked for the words that the folder lacks, Parallel at a time.
	Model    nodes.Model
	Parallel int
	Progress func(status string)
	// Worded, if set, hears what became of the words, also if that stops the run.
	Worded func(utterance.Summary, *utterance.Book)
	// Beyond, if set, is what other tests cover. Only scenarios that go further are then
	// written, and no file is replaced or removed.
	Beyond *coverage.Set
}

// A Report is what gen --json prints.
type Report struct {
	analysis.Changes
	Edges     int             `json:"edges"`
	Failures  int             `json:"failures"`
	Unreached []analysis.Miss `json:"unreached"`
	Coverage  coverage.Report `json:"coverage"`
	// Words is nil where there is neither a model nor a file of words.
	Words *utterance.Summary `json:"words,omitempty"`
}

// Run writes the scenarios of a flow that was loaded from a file.
func Run(ctx context.Context, f *flow.Flow, options Options) (*Report, error) {
	flowPath, err := scenario.PathFrom(options.Folder, graph.Of(f).File)
	if err != nil {
		return nil, err
	}
	book, err := utterance.OpenBook(options.Folder)
	if err != nil {
		return nil, err
	}
	options.Search.Progress = options.Progress
	suite, err := analysis.Generate(ctx, f, flowPath, options.Search)
	if err != nil {
		return nil, err
	}
	report := &Report{Unreached: append([]analysis.Miss{}, suite.Missed...), Coverage: coverage.OfSuite(f, suite)}
	report.Edges, report.Failures = report.Coverage.Covered, report.Coverage.ToolFailures.Covered
	write := suite.Write
	if covered := options.Beyond; covered != nil {
		write = suite.Add
		suite.Tests = slices.DeleteFunc(suite.Tests, func(test analysis.Test) bool {
			needless := !covered.Extends(f, test.Events)
			covered.Add(f, test.Events)
			return needless
		})
	}
	if options.Model != nil || !book.IsEmpty() {
		report.Words, err = addWords(ctx, f, suite, book, options)
		if err != nil {
			return nil, fmt.Errorf("%w; no scenario was changed", err)
		}
	}
	options.Progress("writing " + label.Count(len(suite.Tests), "scenario"))
	report.Changes, err = write(ctx, options.Folder, flowPath)
	return report, err
}

// addWords keeps what the model has given, also after a failure or Ctrl-C, so that the next run goes on from there.
func addWords(ctx context.Context, f *flow.Flow, suite *analysis.Suite, book *utterance.Book, options Options) (*utterance.Summary, error) {
	summary, err := utterance.Rewrite(ctx, f, suite, utterance.Options{Book: book, Model: options.Model, Parallel: options.Parallel, Progress: options.Progress})
	if saveErr := book.Save(); saveErr != nil {
		return nil, errors.Join(err, saveErr)
	}
	if options.Worded != nil {
		options.Worded(summary, book)
	}
	return &summary, err
}
