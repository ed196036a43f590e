package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/author/diagram"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/coverage"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

var graphFormats = map[string]func(*diagram.Diagram) string{"mermaid": (*diagram.Diagram).Mermaid, "dot": (*diagram.Diagram).DOT}

func newGraphCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "graph FLOW",
		Short: "Draw a flow as Mermaid or DOT",
		Example: "  callflow graph flow.yaml\n  callflow graph flow.yaml --format dot --cover tests/ | dot -Tsvg > coverage.svg\n" +
			"  callflow graph flow.yaml --path call.record.jsonl",
		Args: cobra.ExactArgs(1),
	}
	format := cmd.Flags().String("format", "mermaid", "write `FORMAT`: mermaid or dot")
	cover := cmd.Flags().StringArray("cover", nil, "colour what the flow's scenarios and records below `PATH` cover (repeatable)")
	path := cmd.Flags().String("path", "", "colour the path of the scenario or record in `FILE`")
	searchOptions := searchFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("cover", "path")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := strings.ToLower(*format)
		if graphFormats[name] == nil {
			return usagef("--format is mermaid or dot, not %q", *format)
		}
		options, err := searchOptions()
		if err != nil {
			return err
		}
		f, err := flow.Load(args[0])
		if err != nil {
			return err
		}
		d := diagram.New(f)
		if *path != "" {
			events, _, err := eventsOn(cmd, f, *path)
			if err != nil {
				return err
			}
			d.PaintPath(events)
		} else if *cover != nil {
			counts, err := coverageOn(cmd, f, args[0], *cover, options)
			if err != nil {
				return err
			}
			d.PaintCoverage(counts)
			fmt.Fprint(cmd.ErrOrStderr(), counts.Report().Caveats())
		}
		if name == "mermaid" && !d.FitsMermaid() {
			fmt.Fprintln(cmd.ErrOrStderr(), "this is more than Mermaid draws by default (500 edges, 50,000 characters); raise its maxEdges and maxTextSize, or use --format dot")
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), graphFormats[name](d))
		return err
	}
	return cmd
}

// eventsOn runs a scenario or a record on f. If it does not get to its end, it says why.
func eventsOn(cmd *cobra.Command, f *flow.Flow, path string) (events []interpreter.Event, whole bool, err error) {
	if record.Is(path) {
		result, err := replayRecord(cmd, path, f)
		if err != nil {
			return nil, false, err
		}
		if result.Divergence != nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s: %s", path, result.Divergence)
		}
		return result.Events, result.Divergence == nil, nil
	}
	s, err := scenario.Load(path)
	if err != nil {
		return nil, false, err
	}
	result := scenario.Play(cmd.Context(), f, s, scenario.Options{})
	if result.Err() != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), result.Err())
	}
	return result.Events, result.Err() == nil, nil
}

// coverageOn counts the calls below the paths that run to their end on f.
func coverageOn(cmd *cobra.Command, f *flow.Flow, flowPath string, paths []string, options analysis.Options) (*coverage.Counts, error) {
	files, err := scenario.Find(paths...)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if disk.IsFolder(path) {
			records, err := record.Find(path)
			if err != nil {
				return nil, err
			}
			files = append(files, records...)
		}
	}
	var set coverage.Set
	calls := 0
	for _, file := range files {
		if s, err := scenario.Load(file); err == nil && !isSameFile(s.FlowPath(), flowPath) {
			continue
		}
		if events, whole, err := eventsOn(cmd, f, file); err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), err)
		} else if whole && !differsFromGolden(cmd, f, file, events) {
			set.Add(f, events)
			calls++
		}
	}
	if calls == 0 {
		return nil, fmt.Errorf("no scenario or record in %s runs on %s", strings.Join(paths, ", "), flowPath)
	}
	return set.Of(cmd.Context(), f, options)
}

// differsFromGolden is false for a record, and for a scenario that has no golden yet.
func differsFromGolden(cmd *cobra.Command, f *flow.Flow, file string, events []interpreter.Event) bool {
	stored, err := os.ReadFile(golden.PathOf(file))
	if err != nil || record.Is(file) {
		return false
	}
	diff, err := golden.Compare(stored, golden.Render(f, events))
	if diff == "" && err == nil {
		return false
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "%s: the call differs from its golden\n", file)
	return true
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
