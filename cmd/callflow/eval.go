package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/eval"
)

// An evalRun holds the flags of callflow eval.
type evalRun struct {
	options                 eval.Options
	callerModel, judgeModel string
	flowFile, rulesFile     string
	minPass, junitFile      string
	verbose                 bool
}

func newEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval [PATH...] --model NAME",
		Short: "Let a model call the flow, and check what the agent says and does",
		Long: `Run every *.eval.yaml below PATH: a model plays the caller, the flow runs on a model
with its tools mocked, and each call is held against the case and the flow's rules.`,
		Example: "  callflow eval --model gpt-4.1\n  callflow eval refund.eval.yaml --model gpt-4.1 --runs 20 --min-pass 90 --save failures\n" +
			"  callflow eval retell-cases.json --flow agent.json --model gpt-4.1",
	}
	var run evalRun
	asJSON := jsonFlag(cmd)
	variables := varFlag(cmd)
	models := addModelFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&run.callerModel, "caller-model", "", "let the model `NAME` play the caller, in place of --model")
	flags.StringVar(&run.judgeModel, "judge-model", "", "let the model `NAME` judge, in place of --model")
	flags.IntVar(&run.options.Runs, "runs", 0, fmt.Sprintf("run each case `N` times (default: as the case says, or %d)", eval.DefaultRuns))
	flags.StringVar(&run.minPass, "min-pass", "", "pass a case if `PERCENT` of its runs do (default: as the case says, or 100)")
	flags.IntVar(&run.options.Parallel, "parallel", eval.DefaultParallel, "hold `N` calls at once")
	flags.StringVar(&run.flowFile, "flow", "", "run every case on the flow in `FILE`; Retell's test cases need it")
	flags.StringVar(&run.rulesFile, "rules", "", "also hold each run against the rules in `FILE`")
	flags.StringVar(&run.options.SaveDir, "save", "", "write each failed run as a scenario and golden in `DIR`")
	flags.StringVar(&run.junitFile, "junit", "", "also write the results to `FILE` as JUnit XML")
	flags.BoolVar(&run.verbose, "verbose", false, "show every call and verdict")
	cmd.RunE = func(cmd *cobra.Command, paths []string) (err error) {
		run.options.Variables, err = variables()
		if err := errors.Join(err, run.validate(cmd), run.connect(models)); err != nil {
			return err
		}
		cases, err := run.load(paths)
		if err != nil {
			return err
		}
		return run.all(cmd, cases, *asJSON)
	}
	return cmd
}

func (r *evalRun) validate(cmd *cobra.Command) (err error) {
	if cmd.Flags().Changed("runs") && (r.options.Runs < 1 || r.options.Runs > eval.MaxRuns) {
		return usagef("--runs takes 1 to %d", eval.MaxRuns)
	}
	if r.options.Parallel < 1 || r.options.Parallel > eval.MaxParallel {
		return usagef("--parallel takes 1 to %d", eval.MaxParallel)
	}
	if info, err := os.Stat(r.options.SaveDir); err == nil && !info.IsDir() {
		return usagef("--save takes a folder, and %s is a file", r.options.SaveDir)
	}
	if cmd.Flags().Changed("min-pass") {
		r.options.MinPass, err = eval.ParsePercent(r.minPass)
	}
	if err != nil {
		return usagef("--min-pass %v", err)
	}
	return nil
}

func (r *evalRun) connect(models *modelFlags) (err error) {
	if models.options.Model == "" {
		return usagef("an eval needs --model; callflow test runs without one")
	}
	r.options.Model, err = models.client()
	if err != nil {
		return err
	}
	var callerErr, judgeErr error
	r.options.CallerModel, callerErr = models.bystander(r.callerModel)
	r.options.JudgeModel, judgeErr = models.bystander(r.judgeModel)
	return errors.Join(callerErr, judgeErr)
}

func (r *evalRun) load(paths []string) (cases []*eval.Case, err error) {
	var loader eval.Loader
	if r.flowFile != "" {
		loader.Flow, err = flow.Load(r.flowFile)
	}
	if err == nil && r.rulesFile != "" {
		loader.Rules, err = analysis.LoadRules(r.rulesFile)
	}
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	return loader.Load(paths...)
}

func (r *evalRun) all(cmd *cobra.Command, cases []*eval.Case, asJSON bool) error {
	details := cmd.OutOrStdout()
	if asJSON {
		details = cmd.ErrOrStderr()
	}
	for _, c := range cases {
		for _, warning := range c.Warnings {
			fmt.Fprintln(cmd.ErrOrStderr(), warning)
		}
	}
	waiting := newProgress(cmd.ErrOrStderr())
	r.options.Progress = waiting.show
	r.options.Finished = func(result *eval.Result) {
		waiting.clear()
		if !result.Unstarted() {
			fmt.Fprint(details, paint(details, result.Describe(r.verbose)))
		}
	}
	report, err := eval.Evaluate(cmd.Context(), cases, r.options)
	if report == nil {
		return err
	}
	fmt.Fprint(details, report)
	if asJSON {
		err = errors.Join(err, printJSON(cmd.OutOrStdout(), report))
	}
	if r.junitFile != "" {
		err = errors.Join(err, writeJUnit(r.junitFile, junitCasesOf(report)))
	}
	if err == nil && report.Failed > 0 {
		return errReported
	}
	return err
}

func junitCasesOf(report *eval.Report) (cases []junitCase) {
	for _, result := range report.Cases {
		c := junitCase{Path: result.File, Detail: strings.TrimPrefix(result.Name, result.File), Took: result.Took, Errored: result.Status == eval.Errored}
		if result.Status != eval.Passed {
			c.Err = errors.New(result.Describe(false))
		}
		cases = append(cases, c)
	}
	return cases
}
