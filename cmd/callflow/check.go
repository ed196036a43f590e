package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/latency"
	"github.com/callflow/callflow/internal/verify/livecheck"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/internal/verify/target"
)

// checked is what check --json prints.
type checked struct {
	Problems flow.Problems      `json:"problems"`
	Inputs   []flowInputs       `json:"inputs,omitempty"`
	Rules    []analysis.Verdict `json:"rules,omitempty"`
	Latency  []latency.Report   `json:"latency,omitempty"`
}

type flowInputs struct {
	File  string   `json:"file"`
	Names []string `json:"names"`
}

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check FLOW...",
		Short: "Report a flow's problems, and prove its rules",
		Long: `Report what cannot run and what can go wrong on some path, and prove each rule or
show the shortest call that breaks it. It needs no model and no network.`,
		Example: "  callflow check flow.yaml\n  callflow check export.json --rules rules.yaml --save broken.scenario.yaml",
		Args:    cobra.MinimumNArgs(1),
	}
	asJSON, searchOptions := jsonFlag(cmd), searchFlags(cmd)
	strict := cmd.Flags().Bool("strict", false, "fail on warnings too")
	withLatency := cmd.Flags().Bool("latency", false, "list the turns that wait for the most requests to the model")
	ignore := cmd.Flags().StringSlice("ignore", nil, "leave out the warnings with this `CODE` (repeatable)")
	save := cmd.Flags().String("save", "", "write the calls that break rules as scenarios, to a .yaml file or a folder at `PATH`")
	compare, chosenTargets := liveToolsFlags(cmd), targetFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		live, err := compare()
		if err != nil {
			return err
		}
		targets, err := chosenTargets()
		if err != nil {
			return err
		}
		all := checked{Problems: flow.Problems{}}
		saver := breachSaver{path: *save, log: cmd.ErrOrStderr()}
		options, err := searchOptions()
		if _, misused := errors.AsType[usageError](err); misused {
			return err
		} else if err != nil {
			all.Problems = problemsOf(cmd.Flag("rules").Value.String(), err)
		}
		waiting := newProgress(cmd.ErrOrStderr())
		options.Progress = waiting.show
		options.Ignore = *ignore
		for _, path := range paths {
			f, err := loadFlow(cmd.Context(), path)
			if cmd.Context().Err() != nil {
				return context.Cause(cmd.Context())
			} else if err != nil {
				all.Problems = append(all.Problems, problemsOf(path, err)...)
				continue
			}
			options.More = live(f)
			for _, on := range targets {
				options.More = append(options.More, target.Check(f, on)...)
			}
			report, err := analysis.Run(cmd.Context(), f, options)
			waiting.clear()
			if err != nil {
				return err
			}
			all.Problems = append(all.Problems, report.Problems...)
			all.Rules = append(all.Rules, report.Rules...)
			if len(report.Inputs) > 0 {
				all.Inputs = append(all.Inputs, flowInputs{path, report.Inputs})
			}
			saver.save(cmd.Context(), f, report.Rules)
			if *withLatency {
				all.addLatency(cmd.Context(), f, path, options)
				waiting.clear()
			}
		}
		if cmd.Context().Err() != nil {
			return context.Cause(cmd.Context())
		}
		if !*asJSON {
			all.print(cmd.OutOrStdout())
		} else if err := printJSON(cmd.OutOrStdout(), all); err != nil {
			return err
		}
		if saver.err == nil && (all.Problems.Error() != "" || *strict && len(all.Problems) > 0) {
			return errReported
		}
		return saver.err
	}
	return cmd
}

// searchFlags adds --rules and --budget. The function that it returns gives the options.
func searchFlags(cmd *cobra.Command) func() (analysis.Options, error) {
	rules := cmd.Flags().String("rules", "", "read more rules, inputs and findings to ignore from `FILE`")
	budget := cmd.Flags().Int("budget", 0, "stop each search after `N` states (default 3000000, or 3000 a node if that is more)")
	return func() (options analysis.Options, err error) {
		options.Budget = *budget
		if cmd.Flags().Changed("budget") && *budget < 1 {
			return options, usagef("--budget must be at least 1")
		}
		if cmd.Flags().Changed("rules") {
			options.Rules, err = analysis.LoadRules(*rules)
		}
		return options, err
	}
}

// targetFlag adds --target. The function that it returns gives the targets.
func targetFlag(cmd *cobra.Command) func() ([]target.Target, error) {
	var known []string
	for _, on := range target.All {
		known = append(known, string(on))
	}
	choices := strings.Join(known, ", ")
	names := cmd.Flags().StringSlice("target", nil, "also list what will not work over `PROTOCOL`: "+choices)
	return func() (targets []target.Target, err error) {
		for _, name := range *names {
			if !slices.Contains(known, name) {
				return nil, usagef("--target must be one of %s", choices)
			}
			targets = append(targets, target.Target(name))
		}
		return targets, nil
	}
}

// liveToolsFlags adds --live-tools and the flags that serve it. The function
// that it returns gives the comparison, which does nothing without the flag.
func liveToolsFlags(cmd *cobra.Command) func() (func(*flow.Flow) flow.Problems, error) {
	live := cmd.Flags().Bool("live-tools", false, "compare the MCP tools with what their servers list; no tool is called")
	variables, allowHosts := varFlag(cmd), allowHostFlag(cmd)
	return func() (func(*flow.Flow) flow.Problems, error) {
		values, err := variables()
		if err != nil {
			return nil, err
		}
		if _, err := guard.NewClient(*allowHosts); err != nil {
			return nil, usageError{err}
		}
		return func(f *flow.Flow) flow.Problems {
			if !*live {
				return nil
			}
			return livecheck.Check(cmd.Context(), f, values, *allowHosts)
		}, nil
	}
}

// A breachSaver writes the calls that break rules.
type breachSaver struct {
	path  string
	log   io.Writer
	count int
	err   error
}

func (s *breachSaver) save(ctx context.Context, f *flow.Flow, verdicts []analysis.Verdict) {
	for _, verdict := range verdicts {
		if s.path == "" || verdict.Result != analysis.Broken {
			continue
		}
		path := s.nextPath()
		if err := verdict.Save(ctx, f, path); err != nil {
			s.err = errors.Join(s.err, err)
		} else {
			fmt.Fprintln(s.log, "saved", path)
		}
	}
}

// nextPath takes any path but a YAML file's for a folder.
func (s *breachSaver) nextPath() string {
	s.count++
	extension := filepath.Ext(s.path)
	if extension != ".yaml" && extension != ".yml" {
		return filepath.Join(s.path, fmt.Sprintf("broken-rule-%d%s", s.count, scenario.Suffix))
	}
	if s.count == 1 {
		return s.path
	}
	return fmt.Sprintf("%s-%d%s", strings.TrimSuffix(strings.TrimSuffix(s.path, extension), ".scenario"), s.count, scenario.Suffix)
}

// problemsOf gives a file that cannot be read a place too, so that the other files are still checked.
func problemsOf(path string, err error) flow.Problems {
	if problems, located := errors.AsType[flow.Problems](err); located {
		return problems
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return flow.Problems{{File: path, Line: 1, Column: 1, Severity: document.Error, Code: "unreadable", Message: "cannot read the file: " + err.Error()}}
}

func (all checked) print(w io.Writer) {
	sources := map[string]analysis.Source{}
	for _, problem := range all.Problems {
		fmt.Fprintf(w, "%s [%s]\n", problem, problem.Code)
		if !isTerminal(w) || problem.Code == analysis.CodeCredential {
			continue
		}
		if _, read := sources[problem.File]; !read {
			data, _ := document.ReadFile(disk.Open, problem.File) // no file, no excerpt
			sources[problem.File] = analysis.NewSource(data)
		}
		fmt.Fprint(w, sources[problem.File].Excerpt(problem.Line, problem.Column))
	}
	for _, inputs := range all.Inputs {
		fmt.Fprintf(w, "%s: inputs from the host: %s\n", inputs.File, strings.Join(inputs.Names, ", "))
	}
	for _, verdict := range all.Rules {
		if verdict.Result == analysis.Holds {
			fmt.Fprintf(w, "%s: holds: %s\n", verdict.File, verdict.Rule)
		}
	}
	for _, report := range all.Latency {
		printLatency(w, report)
	}
	if isTerminal(w) && len(all.Problems) == 0 {
		fmt.Fprintln(w, "no problems")
	}
}
