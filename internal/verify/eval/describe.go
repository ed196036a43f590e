package eval

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/label"
	"github.com/callflow/callflow/nodes"
)

// Describe returns a line for the case, what went wrong, and the first call in which it did.
// With all, it shows every call and verdict.
func (r *Result) Describe(all bool) string {
	text := "FAIL " + r.Name
	switch r.Status {
	case Passed:
		text = "ok   " + r.Name
	case Errored:
		text += " (error)"
	}
	if len(r.Runs) > 0 {
		text += ": " + r.summary()
	}
	if details := r.details(all); details != "" {
		text += "\n" + indent(details, "     ")
	}
	return text + "\n"
}

func (r *Result) summary() string {
	text := fmt.Sprintf("%d of %s passed (%s; 95%% interval %s to %s)", r.PassedRuns, label.Count(len(r.Runs), "run"),
		percent(math.Floor, float64(100*r.PassedRuns)/float64(len(r.Runs))), percent(math.Floor, 100*r.Interval[0]), percent(math.Ceil, 100*r.Interval[1]))
	if r.MinPass < 100 {
		text += fmt.Sprintf(", and %g%% must", r.MinPass)
	}
	return fmt.Sprintf("%s; %d of %d edges; %s", text, r.Edges.Covered, r.Edges.Total, label.Count(r.Tokens.Total, "token"))
}

func percent(round func(float64) float64, value float64) string {
	return fmt.Sprintf("%g%%", round(value))
}

// Findings returns what went wrong, and where failed runs part from good ones.
func (r *Result) Findings() (lines []string) {
	if r.Error != "" {
		lines = append(lines, r.Error)
	}
	lines = slices.Concat(lines, r.faults())
	for _, d := range r.Divergences {
		lines = append(lines, r.explain(d))
	}
	return lines
}

func (r *Result) details(all bool) string {
	lines := r.Findings()
	shown := slices.IndexFunc(r.Runs, func(run *Run) bool { return len(run.Failures) > 0 })
	for i, run := range r.Runs {
		if run.played.Session != nil && (all || i == shown && r.Status != Passed) {
			lines = append(lines, r.show(run, all))
		}
	}
	for _, run := range r.Runs {
		if run.Saved != "" {
			lines = append(lines, "saved "+run.Saved)
		}
	}
	return strings.Join(lines, "\n")
}

// faults gives each thing that went wrong once, in the words of the first run that had it.
func (r *Result) faults() (lines []string) {
	var keys []any
	texts, runs := map[any]string{}, map[any][]int{}
	note := func(key any, run *Run, text string) {
		if runs[key] == nil {
			keys = append(keys, key)
			texts[key] = text
		}
		runs[key] = append(runs[key], run.Number)
	}
	for _, run := range r.Runs {
		for _, failure := range run.Failures {
			note(failureKey(failure), run, fmt.Sprintf("%s:%d:%d: %s", failure.File, failure.Line, failure.Column, failure.Message))
		}
		if remark := r.remark(run); remark != "" {
			note(remark, run, remark)
		}
	}
	for _, key := range keys {
		first, rest, several := strings.Cut(texts[key], "\n")
		line := fmt.Sprintf("%s (%s)", first, listRuns(runs[key]))
		if several {
			line += "\n" + rest
		}
		lines = append(lines, line)
	}
	return lines
}

// failureKey is the same for the failures of one expectation, however each run came to it.
func failureKey(failure flow.Problem) flow.Problem {
	switch failure.Code {
	case "unexpected", CodeJudgedFalse:
		failure.Message = ""
	default:
		failure.Message, _, _ = strings.Cut(failure.Message, " is broken by ")
	}
	return failure
}

// remark says why a run may have tested less than its author thinks.
func (r *Result) remark(run *Run) string {
	switch {
	case run.Error != "":
		return golden.Text(run.Error)
	case run.Turns == 0 && run.Ended == nodes.EndedByUser:
		return "note: the caller hung up without a word"
	case run.Ended == "" && run.played.Complete:
		return fmt.Sprintf("note: the call had not ended after %s of the caller", label.Count(run.Turns, "turn"))
	default:
		return ""
	}
}

func listRuns(numbers []int) string {
	const most = 10
	var texts []string
	for _, number := range numbers[:min(len(numbers), most)] {
		texts = append(texts, strconv.Itoa(number))
	}
	switch text := strings.Join(texts, ", "); {
	case len(numbers) == 1:
		return "run " + text
	case len(numbers) > most:
		return fmt.Sprintf("runs %s and %d more", text, len(numbers)-most)
	default:
		return "runs " + text
	}
}

func (r *Result) explain(d Divergence) string {
	if d.Node == "" {
		return fmt.Sprintf("failed and good runs take the same path, and differ in what is said or called (%s)", listRuns(d.Runs))
	}
	goes := func(id string) string {
		if id == "" {
			return "go no further"
		}
		return "go to " + r.nodeName(id)
	}
	return fmt.Sprintf("failed runs part from good ones at %s: they %s, and good ones %s (%s)", r.nodeName(d.Node), goes(d.FailedTo), goes(d.PassedTo), listRuns(d.Runs))
}

func (r *Result) nodeName(id string) string {
	node := graph.Of(r.source.flow).ByID[id]
	if node.Name == id {
		return golden.Text(id)
	}
	return fmt.Sprintf("%s %q", golden.Text(id), label.For(r.source.flow).Short(node.Name))
}

// show returns a run as a golden shows it, below a line of its own.
func (r *Result) show(run *Run, withVerdicts bool) string {
	_, call, _ := strings.Cut(string(golden.Render(r.source.flow, masked(run.played.Session, run.played.Events))), "\n")
	if withVerdicts {
		for _, verdict := range run.Verdicts {
			call += verdict.String() + "\n"
		}
	}
	return fmt.Sprintf("run %d (%s):\n%s", run.Number, run.Status, indent(call, "  "))
}

// indent puts a margin before each line of text, and drops a last line break.
func indent(text, margin string) string {
	return margin + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+margin)
}

// String returns the totals.
func (report *Report) String() string {
	var text strings.Builder
	for _, f := range report.Flows {
		fmt.Fprintf(&text, "%s: the runs took %d of %d edges\n", f.File, f.Edges.Covered, f.Edges.Total)
	}
	t := report.Tokens
	fmt.Fprintf(&text, "%s: agent %d, caller %d, judge %d\n", label.Count(t.Total, "token"), t.Agent.total(), t.Caller.total(), t.Judge.total())
	fmt.Fprintf(&text, "%d passed, %d failed", report.Passed, report.Failed)
	if report.Errors > 0 {
		fmt.Fprintf(&text, " (%d with an error)", report.Errors)
	}
	return text.String() + "\n"
}
