package main

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/coverage"
)

func newGenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gen FLOW --out DIR",
		Short: "Write scenarios and goldens that cover a flow",
		Long: `Write scenarios and goldens that take every edge and global node that a call can
reach, and make every tool succeed and fail. A second run replaces only the files
that gen wrote and that nobody has edited.`,
		Example: "  callflow gen flow.yaml --out tests\n  callflow test tests --cover",
		Args:    cobra.ExactArgs(1),
	}
	asJSON, searchOptions := jsonFlag(cmd), searchFlags(cmd)
	out := cmd.Flags().String("out", "", "write to the folder `DIR`")
	_ = cmd.MarkFlagRequired("out") // the flag exists
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *out == "" {
			return usagef("--out needs a folder")
		}
		options, err := searchOptions()
		if err != nil {
			return err
		}
		f, err := flow.Load(args[0])
		if err != nil {
			return err
		}
		flowPath, err := pathFrom(*out, args[0])
		if err != nil {
			return err
		}
		suite, err := analysis.Generate(cmd.Context(), f, flowPath, options)
		if err != nil {
			return err
		}
		changes, err := suite.Write(cmd.Context(), *out, flowPath)
		if err != nil {
			return err
		}
		covered := coverage.OfSuite(f, suite)
		if !*asJSON {
			printSuite(cmd.OutOrStdout(), suite, changes, covered)
			return nil
		}
		return printJSON(cmd.OutOrStdout(), struct {
			analysis.Changes
			Edges     int             `json:"edges"`
			Failures  int             `json:"failures"`
			Unreached []analysis.Miss `json:"unreached"`
			Coverage  coverage.Report `json:"coverage"`
		}{changes, covered.Covered, covered.ToolFailures.Covered, append([]analysis.Miss{}, suite.Missed...), covered})
	}
	return cmd
}

// pathFrom returns how a scenario in the folder names a file.
func pathFrom(folder, file string) (string, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	file, err = filepath.Abs(file)
	if err != nil {
		return "", err
	}
	if relative, err := filepath.Rel(folder, file); err == nil {
		file = relative
	}
	return filepath.ToSlash(file), nil
}

func printSuite(w io.Writer, suite *analysis.Suite, changes analysis.Changes, covered coverage.Report) {
	for _, file := range changes.Written {
		fmt.Fprintln(w, "wrote", file)
	}
	for _, file := range changes.Removed {
		fmt.Fprintln(w, "removed", file)
	}
	for _, file := range changes.Kept {
		fmt.Fprintf(w, "kept %s, which is yours\n", file)
	}
	for _, miss := range suite.Missed {
		verdict := "not reached"
		if miss.Proved {
			verdict = "unreachable"
		}
		fmt.Fprintf(w, "%s: node %q: %s: %s\n", verdict, miss.Node, miss.What, miss.Reason)
	}
	fmt.Fprintf(w, "%s for %s, %s and %s\n", howMany(len(suite.Tests), "scenario"),
		howMany(covered.Nodes.Covered, "node"), howMany(covered.Covered, "edge"), howMany(covered.ToolFailures.Covered, "tool failure"))
	if suite.Covered.Len() < suite.Reach.Len() {
		fmt.Fprint(w, "what is not reached is undecided, and counts as not covered\n", covered.Totals())
	} else {
		fmt.Fprint(w, covered.Caveats())
	}
}

func howMany(count int, thing string) string {
	if count != 1 {
		thing += "s"
	}
	return fmt.Sprintf("%d %s", count, thing)
}
