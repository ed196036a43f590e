package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/analysis"
	"github.com/callflow/callflow/internal/doc"
)

func init() { commands = append(commands, newCheckCommand) }

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check FLOW...",
		Short: "Report a flow's problems, and prove its rules",
		Args:  cobra.MinimumNArgs(1),
	}
	asJSON := jsonFlag(cmd)
	strict := cmd.Flags().Bool("strict", false, "fail on warnings too")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		problems := flow.Problems{}
		for _, path := range paths {
			f, err := flow.Load(path)
			if err != nil {
				problems = append(problems, problemsOf(path, err)...)
			} else {
				problems = append(problems, analysis.Check(f)...)
			}
		}
		if !*asJSON {
			printProblems(cmd.OutOrStdout(), problems)
		} else if err := printJSON(cmd.OutOrStdout(), map[string]any{"problems": problems}); err != nil {
			return err
		}
		if problems.Error() != "" || *strict && len(problems) > 0 {
			return errReported
		}
		return nil
	}
	return cmd
}

// problemsOf gives a file that cannot be read a place too, so that the other files are still checked.
func problemsOf(path string, err error) flow.Problems {
	if problems, located := errors.AsType[flow.Problems](err); located {
		return problems
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return flow.Problems{{File: path, Line: 1, Column: 1, Severity: doc.Error, Code: "unreadable", Message: "cannot read the file: " + err.Error()}}
}

func printProblems(w io.Writer, problems flow.Problems) {
	sources := map[string]analysis.Source{}
	for _, problem := range problems {
		fmt.Fprintf(w, "%s [%s]\n", problem, problem.Code)
		if !isTerminal(w) || problem.Code == "literal-credential" {
			continue
		}
		if _, read := sources[problem.File]; !read {
			data, _ := doc.ReadFile(func(name string) (fs.File, error) { return os.Open(name) }, problem.File) // no file, no excerpt
			sources[problem.File] = analysis.NewSource(data)
		}
		fmt.Fprint(w, sources[problem.File].Excerpt(problem.Line, problem.Column))
	}
}
