package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/latency"
)

func (all *checked) addLatency(ctx context.Context, f *flow.Flow, path string, options analysis.Options) {
	report, err := latency.Check(ctx, f, options)
	if _, reported := errors.AsType[flow.Problems](err); reported {
		return // faults in the rules, which the check itself has listed
	}
	if err != nil {
		all.Problems = append(all.Problems, flow.Problem{
			File: path, Line: 1, Column: 1, Severity: document.Warning, Code: "no-latency", Message: "round trips could not be counted: " + err.Error(),
		})
		return
	}
	all.Latency = append(all.Latency, report)
}

func printLatency(w io.Writer, report latency.Report) {
	fmt.Fprintf(w, "%s: %.2f round trips to the model before the first word, on average over %d different turns\n", report.File, report.Mean, report.Turns)
	for _, turn := range report.Slowest {
		fmt.Fprintf(w, "  %d round trips: %s\n", len(turn.RoundTrips), strings.Join(turn.Path, " -> "))
		for _, trip := range turn.RoundTrips {
			line := fmt.Sprintf("    %s at %q, line %d", trip.Purpose, trip.Node, trip.Line)
			if trip.Remedy != "" {
				line += ": " + trip.Remedy
			}
			fmt.Fprintln(w, line)
		}
	}
}
