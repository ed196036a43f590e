package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/confusion"
	"github.com/callflow/callflow/internal/verify/coverage"
	"github.com/callflow/callflow/internal/verify/label"
	"github.com/callflow/callflow/internal/verify/scenario"
)

const maxRuns = 1000

// A testRun holds the flags of callflow test.
type testRun struct {
	options      scenario.Options
	search       analysis.Options
	update       bool
	junitFile    string
	runs         int
	minAgreement float64
	cover        bool
	minCover     float64
}

type testReport struct {
	Passed  int              `json:"passed"`
	Failed  int              `json:"failed"`
	Choices []scenario.Tally `json:"choices,omitempty"`
	// Confusions and GivenAway come with --model.
	Confusions []confusion.Confusion `json:"confusions,omitzero"`
	GivenAway  int                   `json:"given_away,omitempty"`
	Coverage   *coverage.Report      `json:"coverage,omitempty"`
}

func newTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "test [PATH...]",
		Short:   "Run every scenario below PATH against its golden",
		Example: "  callflow test\n  callflow test flows --update\n  callflow test flows --cover --min-cover 100\n  callflow test flows --model gpt-4.1",
	}
	var run testRun
	asJSON, searchOptions := jsonFlag(cmd), searchFlags(cmd)
	variables := varFlag(cmd)
	model := modelFlag(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&run.update, "update", false, "write the goldens that are missing or differ")
	flags.StringVar(&run.junitFile, "junit", "", "also write the results to `FILE` as JUnit XML")
	flags.BoolVar(&run.cover, "cover", false, "report the nodes, edges and tool failures that no passing scenario goes through")
	flags.Float64Var(&run.minCover, "min-cover", 0, "fail if less than `PERCENT` of the edges are covered; implies --cover")
	flags.IntVar(&run.runs, "runs", 5, "with --model, play each scenario `N` times")
	flags.Float64Var(&run.minAgreement, "min-agreement", 80, "with --model, fail a choice that is made in less than `PERCENT` of the runs")
	cmd.MarkFlagsMutuallyExclusive("update", "model")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		var varErr, modelErr, searchErr error
		run.options.Variables, varErr = variables()
		run.options.Model, modelErr = model()
		run.search, searchErr = searchOptions()
		if err := errors.Join(varErr, modelErr, searchErr, run.validate()); err != nil {
			return err
		}
		if len(paths) == 0 {
			paths = []string{"."}
		}
		files, err := scenario.Find(paths...)
		if err != nil {
			return err
		}
		if len(files) == 0 {
			return fmt.Errorf("there is no *%s below %s", scenario.Suffix, strings.Join(paths, ", "))
		}
		details := cmd.OutOrStdout()
		if *asJSON {
			details = cmd.ErrOrStderr()
		}
		report, err := run.all(cmd, files, details)
		if err == nil && *asJSON {
			err = printJSON(cmd.OutOrStdout(), report)
		}
		switch {
		case err != nil:
			return err
		case report.Coverage != nil && report.Coverage.Percent() < run.minCover:
			return fmt.Errorf("%g%% of the edges are covered, and --min-cover asks for %g%%", report.Coverage.Percent(), run.minCover)
		case report.Failed > 0:
			return errReported
		}
		return nil
	}
	return cmd
}

func (r *testRun) validate() error {
	if r.runs < 1 || r.runs > maxRuns {
		return usagef("--runs takes 1 to %d", maxRuns)
	}
	for flag, percent := range map[string]float64{"min-agreement": r.minAgreement, "min-cover": r.minCover} {
		if valid := percent >= 0 && percent <= 100; !valid {
			return usagef("--%s takes 0 to 100", flag)
		}
	}
	return nil
}

func (r *testRun) all(cmd *cobra.Command, files []string, details io.Writer) (report testReport, err error) {
	var suite scenario.Suite
	var cases []junitCase
	var covered coverage.Set
	var confused confusion.Table
	waiting := newProgress(cmd.ErrOrStderr())
	defer waiting.clear()
	for i, file := range files {
		var outcome scenario.Outcome
		began := time.Now()
		status := fmt.Sprintf("scenario %d of %d", i+1, len(files))
		waiting.show(status)
		if options := r.options; options.Model != nil {
			options.Model = &watchedModel{Model: options.Model, waiting: waiting, status: status}
			outcome = suite.Audit(cmd.Context(), file, options, r.runs, r.minAgreement)
			confused.Add(outcome.Flow, outcome.Tallies)
		} else {
			outcome = suite.Verify(cmd.Context(), file, r.options, r.update)
		}
		waiting.clear()
		if cmd.Context().Err() != nil {
			printConfusions(details, &confused) // a model's answers are slow to come by
			return report, fmt.Errorf("%w after %d of %d scenarios", context.Cause(cmd.Context()), i, len(files))
		}
		if outcome.Err == nil {
			report.Passed++
			covered.Add(outcome.Flow, outcome.Result.Events)
		} else {
			report.Failed++
			if outcome.Flow == nil {
				outcome.Flow = suite.FlowBehind(file)
			}
			covered.AddFailed(outcome.Flow)
		}
		cases = append(cases, junitCase{Path: file, Took: time.Since(began), Err: outcome.Err})
		report.Choices = append(report.Choices, outcome.Tallies...)
		fmt.Fprint(details, paint(details, describeOutcome(file, outcome, len(r.options.Variables) > 0)))
		if outcome.Result != nil {
			for _, warning := range outcome.Result.Warnings {
				fmt.Fprintln(cmd.ErrOrStderr(), warning)
			}
		}
	}
	if r.options.Model != nil {
		report.Confusions, report.GivenAway = confused.Confusions(), confused.GivenAway
		printConfusions(details, &confused)
	}
	if r.cover || r.minCover > 0 {
		r.search.Progress = waiting.show
		reached, err := covered.Report(cmd.Context(), r.search)
		waiting.clear()
		if err != nil {
			return report, err
		}
		report.Coverage = &reached
		fmt.Fprint(details, report.Coverage)
	}
	fmt.Fprintf(details, "%d passed, %d failed\n", report.Passed, report.Failed)
	if r.junitFile != "" {
		err = writeJUnit(r.junitFile, cases)
	}
	return report, err
}

func printConfusions(w io.Writer, table *confusion.Table) {
	for _, confused := range table.Confusions() {
		fmt.Fprint(w, confused)
	}
	if table.GivenAway > 0 {
		fmt.Fprintf(w, "the caller's words quote the condition in %s, which gives the answer away; gen --model writes real ones\n", label.Count(table.GivenAway, "choice"))
	}
}

func describeOutcome(file string, outcome scenario.Outcome, withVariables bool) string {
	text := "ok   " + file + "\n"
	if outcome.Err != nil {
		text = "FAIL " + file + "\n"
	} else if outcome.Updated {
		text = "ok   " + file + " (golden written)\n"
	}
	for _, tally := range outcome.Tallies {
		text += "     " + tally.String() + "\n"
	}
	if outcome.Err != nil {
		text += outcome.Err.Error() + "\n"
	}
	if outcome.Stale {
		text += "If the call is right, run: callflow test --update " + shellWord(file)
		if withVariables {
			text += " (with the same --var flags)"
		}
		text += "\n"
	}
	return text
}

var plainWord = regexp.MustCompile(`^[\w./:+=@-]+$`)

// shellWord quotes a path for a command that the user may paste.
func shellWord(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if plainWord.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
