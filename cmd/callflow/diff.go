package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/diff"
)

func newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show how two versions of a flow differ in behaviour",
		Long: `Show each change of behaviour by node, what became unreachable, and which rules now
break. Layout, spelling and an order that steers no call are no change. Secrets are masked.`,
		Example: "  callflow diff old.json flow.json\n  callflow diff <(git show main:flow.json) flow.json --markdown",
		Args:    cobra.ExactArgs(2),
	}
	asJSON, searchOptions := jsonFlag(cmd), searchFlags(cmd)
	asMarkdown := cmd.Flags().Bool("markdown", false, "print Markdown, for a pull request")
	exitCode := cmd.Flags().Bool("exit-code", false, "exit with 1 if there is a change")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		options, err := searchOptions()
		if err != nil {
			return err
		}
		before, after, err := loadVersions(paths[0], paths[1])
		if err != nil {
			return err
		}
		waiting := newProgress(cmd.ErrOrStderr())
		options.Progress = waiting.show
		report, err := diff.Compare(cmd.Context(), before, after, options)
		waiting.clear()
		if err != nil {
			return err
		}
		err = printDiff(cmd.OutOrStdout(), report, *asJSON, *asMarkdown)
		if err == nil && *exitCode && len(report.Changes) > 0 {
			return errReported
		}
		return err
	}
	return cmd
}

// loadVersions reports the problems of both files at once.
func loadVersions(oldPath, newPath string) (before, after *flow.Flow, err error) {
	var problems flow.Problems
	load := func(path string) *flow.Flow {
		f, err := flow.Load(path)
		if err != nil {
			problems = append(problems, problemsOf(path, err)...)
		}
		return f
	}
	before, after = load(oldPath), load(newPath)
	if problems != nil {
		return nil, nil, problems
	}
	return before, after, nil
}

func printDiff(w io.Writer, report *diff.Report, asJSON, asMarkdown bool) (err error) {
	switch {
	case asJSON:
		err = printJSON(w, report)
	case asMarkdown:
		_, err = fmt.Fprint(w, report.Markdown())
	default:
		_, err = fmt.Fprint(w, report.Text(useColour(w)))
	}
	return err
}
