package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/internal/verify/generate"
	"github.com/callflow/callflow/internal/verify/label"
	"github.com/callflow/callflow/internal/verify/utterance"
)

const maxParallelWords = 64

// A genRun holds the flags of callflow gen.
type genRun struct {
	options generate.Options
	waiting *progress
	log     io.Writer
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
	cmd.Flags().StringVar(&run.options.Folder, "out", "", "write to the folder `DIR`")
	cmd.Flags().IntVar(&run.options.Parallel, "parallel", generate.DefaultParallel, "with --model, make `N` requests at once")
	_ = cmd.MarkFlagRequired("out") // the flag exists
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var searchErr, modelErr error
		run.options.Search, searchErr = searchOptions()
		run.options.Model, modelErr = model()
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
		printGenerated(cmd.OutOrStdout(), report)
		return nil
	}
	return cmd
}

func (r *genRun) validate() error {
	if r.options.Folder == "" {
		return usagef("--out needs a folder")
	}
	if r.options.Parallel < 1 || r.options.Parallel > maxParallelWords {
		return usagef("--parallel takes 1 to %d", maxParallelWords)
	}
	return nil
}

func (r *genRun) generate(ctx context.Context, path string) (*generate.Report, error) {
	f, err := loadFlow(ctx, path)
	if err != nil {
		return nil, err
	}
	r.options.Progress = r.waiting.show
	r.options.Worded = r.noteWords
	return generate.Run(ctx, f, r.options)
}

func (r *genRun) noteWords(summary utterance.Summary, book *utterance.Book) {
	r.waiting.clear()
	for _, problem := range summary.Problems {
		fmt.Fprintln(r.log, "warning:", problem)
	}
	if book.Added > 0 {
		fmt.Fprintf(r.log, "added %s to %s; read the words, since a model can miss what they should mean\n", label.Count(book.Added, "line"), book.Path)
	}
}

func printGenerated(w io.Writer, r *generate.Report) {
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
