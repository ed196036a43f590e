package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/replay"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// An analysed call is one entry of analyze --json.
type analysed struct {
	File     string                `json:"file"`
	ID       string                `json:"call_id,omitempty"`
	Analysis *interpreter.Analysis `json:"call_analysis,omitempty"`
	Error    string                `json:"error,omitempty"`
}

func newAnalyzeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "analyze RECORD|LOG|FOLDER... --model NAME",
		Aliases: []string{"analyse"},
		Short:   "Have a model report on past calls, as the agent's post_call_analysis_data asks",
		Example: "  callflow analyze call.record.jsonl --model gpt-4.1-mini\n  callflow analyze calls/ --flow agent.json --model gpt-4.1-mini --json",
		Args:    cobra.MinimumNArgs(1),
	}
	asJSON, newModel := jsonFlag(cmd), modelFlag(cmd)
	flowFile := cmd.Flags().String("flow", "", "take the fields and prompts from the agent in `FILE`; Retell's logs need it")
	cobra.CheckErr(cmd.MarkFlagRequired("model"))
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		model, err := newModel()
		if model == nil {
			return cmp.Or(err, usagef("--model needs a name"))
		}
		var agent *flow.Flow
		if *flowFile != "" {
			agent, err = flow.Load(*flowFile)
			if err != nil {
				return err
			}
		}
		return analyzeAll(cmd, paths, agent, model, *asJSON)
	}
	return cmd
}

func analyzeAll(cmd *cobra.Command, paths []string, agent *flow.Flow, model nodes.Model, asJSON bool) (failed error) {
	var all []analysed
	for _, path := range paths {
		for call := range replay.Path(cmd.Context(), path, agent) {
			one := analysed{File: call.File, ID: call.ID}
			var err error
			one.Analysis, err = analyze(cmd.Context(), model, call)
			if err != nil {
				one.Error, failed = err.Error(), errReported
			}
			all = append(all, one)
			if !asJSON {
				one.print(cmd.OutOrStdout(), call.Label())
			}
		}
	}
	if asJSON {
		return errors.Join(printJSON(cmd.OutOrStdout(), map[string]any{"calls": all}), failed)
	}
	return failed
}

func analyze(ctx context.Context, model nodes.Model, call *replay.Call) (*interpreter.Analysis, error) {
	switch {
	case call.Err != nil:
		return nil, call.Err
	case call.Flow == nil:
		return nil, errors.New("a log from Retell does not hold its agent; give the export with --flow")
	}
	return interpreter.Analyze(ctx, model, call.Flow, call.Said)
}

func (a analysed) print(w io.Writer, label string) {
	if a.Analysis == nil {
		fmt.Fprintf(w, "FAIL %s\n  %s\n", label, a.Error)
		return
	}
	fmt.Fprintf(w, "%s\n  summary: %s\n  sentiment: %s\n", label, golden.Text(a.Analysis.Summary), cmp.Or(a.Analysis.Sentiment, "not given"))
	if a.Analysis.Successful != nil {
		fmt.Fprintf(w, "  successful: %t\n", *a.Analysis.Successful)
	}
	for _, name := range slices.Sorted(maps.Keys(a.Analysis.Custom)) {
		fmt.Fprintf(w, "  %s: %s\n", golden.Text(name), golden.Text(fmt.Sprint(a.Analysis.Custom[name])))
	}
}
