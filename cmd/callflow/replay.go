package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/record"
)

func newReplayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay RECORD|FOLDER...",
		Short: "Run recorded calls again with no network, on their own flow or a changed one",
		Example: "  callflow replay call.record.jsonl\n  callflow replay records/ --flow flow.yaml\n" +
			"  callflow replay call.record.jsonl --flow flow.yaml --save call.scenario.yaml",
		Args: cobra.MinimumNArgs(1),
	}
	asJSON := jsonFlag(cmd)
	flowFile := cmd.Flags().String("flow", "", "run on the flow in `FILE`, and show where it parts from the call")
	save := cmd.Flags().String("save", "", "write the call as a scenario in `FILE`, with its golden")
	cmd.RunE = func(cmd *cobra.Command, paths []string) (err error) {
		several := len(paths) > 1 || isFolder(paths[0])
		if several && *save != "" {
			return usagef("--save takes one record")
		}
		var changed *flow.Flow
		if *flowFile != "" {
			changed, err = flow.Load(*flowFile)
			if err != nil {
				return err
			}
		}
		if several {
			return replayAll(cmd, paths, changed, *asJSON)
		}
		return replayOne(cmd, paths[0], changed, *save, *asJSON)
	}
	return cmd
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// replayFile replays a record, and tells notes what the replay could not be sure of.
func replayFile(notes io.Writer, path string, changed *flow.Flow) (*record.Record, *record.Result, error) {
	r, err := record.Load(path)
	if err != nil {
		return nil, nil, err
	}
	result, err := r.Replay(changed)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	if r.Cut {
		fmt.Fprintf(notes, "%s: the record is cut off; it was replayed up to the cut\n", path)
	}
	for _, note := range result.Notes {
		fmt.Fprintf(notes, "%s: %s\n", path, note)
	}
	return r, result, nil
}

func replayOne(cmd *cobra.Command, path string, changed *flow.Flow, save string, asJSON bool) error {
	r, result, err := replayFile(cmd.ErrOrStderr(), path, changed)
	if err != nil {
		return err
	}
	if err := printReplay(cmd.OutOrStdout(), cmp.Or(changed, r.Flow), result, asJSON); err != nil {
		return err
	}
	if save != "" {
		diff, err := r.Save(cmd.Context(), save, result, changed)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "wrote %s and its golden\n", save)
		if diff != "" {
			fmt.Fprintf(cmd.ErrOrStderr(), "a scenario cannot say all of this call; it differs so:\n%s", diff)
		}
	}
	if result.Divergence != nil {
		return errReported
	}
	return nil
}

func printReplay(w io.Writer, f *flow.Flow, result *record.Result, asJSON bool) error {
	if !asJSON {
		err := printCall(w, f, result.Session, result.Events, false)
		if result.Divergence != nil {
			fmt.Fprintf(w, "\n%s", result.Divergence)
		}
		return err
	}
	var printed bytes.Buffer
	if err := printCall(&printed, f, result.Session, result.Events, true); err != nil {
		return err
	}
	var call struct {
		Transcript json.RawMessage    `json:"transcript"`
		Path       json.RawMessage    `json:"path"`
		Node       string             `json:"node"`
		Variables  map[string]string  `json:"variables"`
		Ended      *string            `json:"ended"`
		Divergence *record.Divergence `json:"parting,omitempty"`
	}
	if err := json.Unmarshal(printed.Bytes(), &call); err != nil {
		return err
	}
	call.Variables = result.Variables
	call.Divergence = result.Divergence
	return printJSON(w, call)
}

type replaySummary struct {
	Same       int            `json:"same"`
	Parted     int            `json:"parted"`
	Unreadable int            `json:"unreadable"`
	Records    []replayedCall `json:"records"`
}

type replayedCall struct {
	File       string             `json:"file"`
	Cut        bool               `json:"cut,omitempty"`
	Divergence *record.Divergence `json:"parting,omitempty"`
	Error      string             `json:"error,omitempty"`
}

func replayAll(cmd *cobra.Command, paths []string, changed *flow.Flow, asJSON bool) error {
	files, err := recordsIn(paths)
	if err != nil {
		return err
	}
	var summary replaySummary
	out := cmd.OutOrStdout()
	for _, file := range files {
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		r, result, err := replayFile(cmd.ErrOrStderr(), file, changed)
		call := replayedCall{File: file, Cut: err == nil && r.Cut}
		line := "ok   " + file + "\n"
		switch {
		case err != nil:
			summary.Unreadable++
			call.Error = err.Error()
			line = fmt.Sprintf("FAIL %v\n", err)
		case result.Divergence != nil:
			summary.Parted++
			call.Divergence = result.Divergence
			line = fmt.Sprintf("FAIL %s: %s", file, result.Divergence)
		default:
			summary.Same++
		}
		summary.Records = append(summary.Records, call)
		if !asJSON {
			fmt.Fprint(out, paint(out, line))
		}
	}
	if !asJSON {
		fmt.Fprintf(out, "%d the same, %d parted, %d unreadable\n", summary.Same, summary.Parted, summary.Unreadable)
	} else if err := printJSON(out, summary); err != nil {
		return err
	}
	if summary.Same < len(files) {
		return errReported
	}
	return nil
}

func recordsIn(paths []string) (files []string, err error) {
	for _, path := range paths {
		found := []string{path}
		if isFolder(path) {
			found, err = record.Find(path)
			if err != nil {
				return nil, err
			}
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("there are no records in %s", path)
		}
		files = append(files, found...)
	}
	return files, nil
}
