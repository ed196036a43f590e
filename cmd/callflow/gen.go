package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/coverage"
	"github.com/callflow/callflow/internal/verify/label"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/internal/verify/utterance"
)

const maxParallelWords = 64

// A genRun holds the flags of callflow gen.
type genRun struct {
	out     string
	search  analysis.Options
	words   utterance.Options
	waiting *progress
	log     io.Writer
}

type genReport struct {
	analysis.Changes
	Edges     int             `json:"edges"`
	Failures  int             `json:"failures"`
	Unreached []analysis.Miss `json:"unreached"`
	Coverage  coverage.Report `json:"coverage"`
	// Words is nil where there is neither a model nor a file of words.
	Words *utterance.Summary `json:"words,omitempty"`
}

func newGenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gen FLOW --out DIR",
		Short: "Write scenarios and goldens that cover a flow",
		Long: `Write scenarios and goldens that take every edge and global node that a call can
reach, and make every tool succeed and fail. A second run replaces only the files
that gen wrote and that nobody has edited.

With --model the caller says what a person would, and each prompt edge also gets
a near miss: words close to its condition that must not take it. The words are
kept in DIR/` + utterance.FileName + `, where later runs find them, with a model or without.`,
		Example: "  callflow gen flow.yaml --out tests\n  callflow test tests --cover\n" +
			"  callflow gen flow.yaml --out tests --model gpt-4.1\n  callflow test tests --model gpt-4.1-mini",
		Args: cobra.ExactArgs(1),
	}
	var run genRun
	asJSON, searchOptions := jsonFlag(cmd), searchFlags(cmd)
	model := modelFlag(cmd)
	cmd.Flags().StringVar(&run.out, "out", "", "write to the folder `DIR`")
	cmd.Flags().IntVar(&run.words.Parallel, "parallel", 4, "with --model, make `N` requests at once")
	_ = cmd.MarkFlagRequired("out") // the flag exists
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var searchErr, modelErr error
		run.search, searchErr = searchOptions()
		run.words.Model, modelErr = model()
		if err := errors.Join(run.validate(), searchErr, modelErr); err != nil {
			return err
		}
		run.log = cmd.ErrOrStderr()
		run.waiting = newProgress(run.log)
		report, err := run.generate(cmd.Context(), args[0])
		run.waiting.clear()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), report)
		}
		report.print(cmd.OutOrStdout())
		return nil
	}
	return cmd
}

func (r *genRun) validate() error {
	if r.out == "" {
		return usagef("--out needs a folder")
	}
	if r.words.Parallel < 1 || r.words.Parallel > maxParallelWords {
		return usagef("--parallel takes 1 to %d", maxParallelWords)
	}
	return nil
}

func (r *genRun) generate(ctx context.Context, path string) (*genReport, error) {
	f, err := loadFlow(ctx, path)
	if err != nil {
		return nil, err
	}
	flowPath, err := scenario.PathFrom(r.out, path)
	if err != nil {
		return nil, err
	}
	r.words.Book, err = utterance.OpenBook(r.out)
	if err != nil {
		return nil, err
	}
	r.search.Progress = r.waiting.show
	suite, err := analysis.Generate(ctx, f, flowPath, r.search)
	if err != nil {
		return nil, err
	}
	report := &genReport{Unreached: append([]analysis.Miss{}, suite.Missed...), Coverage: coverage.OfSuite(f, suite)}
	report.Edges, report.Failures = report.Coverage.Covered, report.Coverage.ToolFailures.Covered
	if r.words.Model != nil || !r.words.Book.IsEmpty() {
		report.Words, err = r.addWords(ctx, f, suite)
		if err != nil {
			return nil, fmt.Errorf("%w; no scenario was changed", err)
		}
	}
	report.Changes, err = suite.Write(ctx, r.out, flowPath)
	return report, err
}

// addWords keeps what the model has given, also after a failure or Ctrl-C, so that the next run goes on from there.
func (r *genRun) addWords(ctx context.Context, f *flow.Flow, suite *analysis.Suite) (*utterance.Summary, error) {
	r.words.Progress = r.waiting.show
	summary, err := utterance.Rewrite(ctx, f, suite, r.words)
	r.waiting.clear()
	for _, problem := range summary.Problems {
		fmt.Fprintln(r.log, "warning:", problem)
	}
	book := r.words.Book
	if saveErr := book.Save(); saveErr != nil {
		return nil, errors.Join(err, saveErr)
	}
	if book.Added > 0 {
		fmt.Fprintf(r.log, "added %s to %s; read the words, since a model can miss what they should mean\n", label.Count(book.Added, "line"), book.Path)
	}
	return &summary, err
}

func (r *genReport) print(w io.Writer) {
	for _, file := range r.Written {
		fmt.Fprintln(w, "wrote", file)
	}
	for _, file := range r.Removed {
		fmt.Fprintln(w, "removed", file)
	}
	for _, file := range r.Kept {
		fmt.Fprintf(w, "kept %s, which is yours\n", file)
	}
	for _, miss := range r.Unreached {
		verdict := "not reached"
		if miss.Proved {
			verdict = "unreachable"
		}
		fmt.Fprintf(w, "%s: node %q: %s: %s\n", verdict, miss.Node, miss.What, miss.Reason)
	}
	if words := r.Words; words != nil {
		fmt.Fprintf(w, "turns with real words: %d of %d; near misses: %d\n", words.Worded, words.Turns, words.NearMisses)
		if words.Worded < words.Turns {
			fmt.Fprintln(w, "the others keep a placeholder, until gen --model finds words for them")
		}
	}
	fmt.Fprintf(w, "%s for %s, %s and %s\n", label.Count(len(r.Written)+len(r.Unchanged), "scenario"),
		label.Count(r.Coverage.Nodes.Covered, "node"), label.Count(r.Edges, "edge"), label.Count(r.Failures, "tool failure"))
	if r.Coverage.IsFull() {
		fmt.Fprint(w, r.Coverage.Caveats())
	} else {
		fmt.Fprint(w, "what is not reached is undecided, and counts as not covered\n", r.Coverage.Totals())
	}
}
