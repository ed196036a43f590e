package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/internal/verify/replay"
)

func newReplayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay RECORD|LOG|FOLDER...",
		Short: "Run past calls again with no network: callflow's records, or Retell's logs on a flow",
		Example: "  callflow replay call.record.jsonl\n  callflow replay records/ --flow flow.yaml\n" +
			"  callflow replay retell-call.json --flow agent.json\n" +
			"  callflow replay call.record.jsonl --flow flow.yaml --save call.scenario.yaml",
		Args: cobra.MinimumNArgs(1),
	}
	asJSON := jsonFlag(cmd)
	flowFile := cmd.Flags().String("flow", "", "run on the flow in `FILE`, and show where it parts from the call; Retell's logs need it")
	save := cmd.Flags().String("save", "", "write the call as a scenario in `FILE`, with its golden")
	cmd.RunE = func(cmd *cobra.Command, paths []string) (err error) {
		several := len(paths) > 1 || disk.IsFolder(paths[0])
		if several && *save != "" {
			return usagef("--save takes one call")
		}
		var changed *flow.Flow
		if *flowFile != "" {
			changed, err = flow.Load(*flowFile)
			if err != nil {
				return err
			}
		}
		calls := func(yield func(*replay.Call) bool) {
			for _, path := range paths {
				for call := range replay.Path(cmd.Context(), path, changed) {
					if !yield(call) {
						return
					}
				}
			}
		}
		if several {
			return replayAll(cmd, calls, *asJSON)
		}
		return replayOneFile(cmd, calls, *save, *asJSON)
	}
	return cmd
}

// replayOneFile shows one call in full, and a list in short.
func replayOneFile(cmd *cobra.Command, calls iter.Seq[*replay.Call], save string, asJSON bool) error {
	next, stop := iter.Pull(calls)
	defer stop()
	first, _ := next()
	if first.Unjudged == replay.NeedsFlow {
		return usagef("%s is a log from Retell, which does not hold its flow; give the agent's export with --flow", first.File)
	}
	if first.Listed && save == "" {
		return replayAll(cmd, func(yield func(*replay.Call) bool) {
			for call, more := first, true; more && yield(call); {
				call, more = next()
			}
		}, asJSON)
	}
	if _, more := next(); more {
		return usagef("--save takes one call, and %s holds several", first.File)
	}
	return replayOne(cmd, first, save, asJSON)
}

// replayRecord replays the one call in a record, and says what the replay could not be sure of.
func replayRecord(cmd *cobra.Command, path string, changed *flow.Flow) (*record.Result, error) {
	call := slices.Collect(replay.Path(cmd.Context(), path, changed))[0]
	printNotes(cmd.ErrOrStderr(), call)
	return &call.Result, call.Err
}

func printNotes(w io.Writer, call *replay.Call) {
	if call.Cut {
		fmt.Fprintf(w, "%s: the record is cut off; it was replayed up to the cut\n", call.Label())
	}
	for _, note := range call.Notes {
		fmt.Fprintf(w, "%s: %s\n", call.Label(), note)
	}
}

func replayOne(cmd *cobra.Command, call *replay.Call, save string, asJSON bool) error {
	if call.Err != nil {
		return call.Err
	}
	printNotes(cmd.ErrOrStderr(), call)
	if err := printReplay(cmd.OutOrStdout(), call, asJSON); err != nil {
		return err
	}
	if save != "" {
		diff, err := call.Save(cmd.Context(), save)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "wrote %s and its golden\n", save)
		if diff != "" {
			fmt.Fprintf(cmd.ErrOrStderr(), "a scenario cannot say all of this call; it differs so:\n%s", diff)
		}
	}
	if !call.Same() {
		return errReported
	}
	return nil
}

func printReplay(w io.Writer, call *replay.Call, asJSON bool) error {
	if asJSON {
		return printReplayJSON(w, call)
	}
	gap := ""
	if call.Session != nil {
		if err := printCall(w, call.Flow, call.Session, call.Events, false); err != nil {
			return err
		}
		gap = "\n"
	}
	if call.Divergence != nil {
		fmt.Fprintf(w, "%s%s", gap, call.Divergence)
	}
	if call.Unjudged != "" {
		fmt.Fprintf(w, "%sthe call cannot be judged: %s\n", gap, call.Unjudged)
	}
	return nil
}

func printReplayJSON(w io.Writer, call *replay.Call) error {
	shown := struct {
		Transcript json.RawMessage    `json:"transcript"`
		Path       json.RawMessage    `json:"path"`
		Node       string             `json:"node"`
		Variables  map[string]string  `json:"variables"`
		Ended      *string            `json:"ended"`
		ID         string             `json:"call_id,omitempty"`
		Divergence *record.Divergence `json:"parting,omitempty"`
		Unjudged   string             `json:"unjudged,omitempty"`
	}{Transcript: json.RawMessage("[]"), Path: json.RawMessage("[]"), Variables: map[string]string{}, ID: call.ID, Divergence: call.Divergence, Unjudged: call.Unjudged}
	if call.Session != nil {
		var printed bytes.Buffer
		if err := printCall(&printed, call.Flow, call.Session, call.Events, true); err != nil {
			return err
		}
		if err := json.Unmarshal(printed.Bytes(), &shown); err != nil {
			return err
		}
		shown.Variables = call.Variables
	}
	return printJSON(w, shown)
}

type replaySummary struct {
	Same       int            `json:"same"`
	Parted     int            `json:"parted"`
	Unreadable int            `json:"unreadable"`
	Unjudged   int            `json:"unjudged"`
	Records    []replayedCall `json:"records"`
}

type replayedCall struct {
	File       string             `json:"file"`
	ID         string             `json:"call_id,omitempty"`
	Cut        bool               `json:"cut,omitempty"`
	Divergence *record.Divergence `json:"parting,omitempty"`
	Unjudged   string             `json:"unjudged,omitempty"`
	Error      string             `json:"error,omitempty"`
}

// add counts a call, and returns its lines in the report.
func (s *replaySummary) add(call *replay.Call) (lines string) {
	entry := replayedCall{File: call.File, ID: call.ID, Cut: call.Cut, Divergence: call.Divergence, Unjudged: call.Unjudged}
	switch {
	case call.Err != nil:
		s.Unreadable++
		entry.Error = call.Err.Error()
		lines = fmt.Sprintf("FAIL %v\n", call.Err)
	case call.Divergence != nil:
		s.Parted++
		lines = fmt.Sprintf("FAIL %s: %s", call.Label(), call.Divergence)
	case call.Unjudged != "":
		s.Unjudged++
		lines = fmt.Sprintf("FAIL %s: the call cannot be judged: %s\n", call.Label(), call.Unjudged)
	default:
		s.Same++
		lines = "ok   " + call.Label() + "\n"
	}
	s.Records = append(s.Records, entry)
	return lines
}

func (s *replaySummary) counts() string {
	counts := fmt.Sprintf("%d the same, %d parted, %d unreadable", s.Same, s.Parted, s.Unreadable)
	if s.Unjudged > 0 {
		counts += fmt.Sprintf(", %d not judged", s.Unjudged)
	}
	return counts
}

func replayAll(cmd *cobra.Command, calls iter.Seq[*replay.Call], asJSON bool) error {
	var summary replaySummary
	out, progress := cmd.OutOrStdout(), newProgress(cmd.ErrOrStderr())
	defer progress.clear()
	for call := range calls {
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		if errors.Is(call.Err, replay.ErrNoCalls) {
			return call.Err
		}
		if len(call.Notes) > 0 || call.Cut {
			progress.clear()
			printNotes(cmd.ErrOrStderr(), call)
		}
		lines := summary.add(call)
		if asJSON {
			progress.show(summary.counts())
		} else {
			fmt.Fprint(out, paint(out, lines))
		}
	}
	progress.clear()
	if !asJSON {
		fmt.Fprintln(out, summary.counts())
	} else if err := printJSON(out, summary); err != nil {
		return err
	}
	if summary.Same < len(summary.Records) {
		return errReported
	}
	return nil
}
