package record

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

// Save writes a replay as a scenario with its golden, and overwrites nothing. The
// scenario is of changed, a flow loaded from a file. If that is nil it is of the
// record's flow, which is written beside it. The result is how the scenario's
// call differs from the replay, if a scenario cannot say all of it.
func (r *Record) Save(ctx context.Context, path string, replay *Result, changed *flow.Flow) (diff string, err error) {
	f := r.Flow
	flowPath := strings.TrimSuffix(golden.PathOf(path), ".golden") + ".flow.json"
	if changed != nil {
		f, flowPath = changed, graph.Of(changed).File
	}
	if err := scenario.CheckFree(path); err != nil {
		return "", err
	}
	s, err := scenario.FromInputs(f, r.Options, replay.Inputs)
	if err == nil {
		err = scenario.Play(ctx, f, s, scenario.Options{}).Err()
	}
	if err != nil {
		// Not wrapped: its places are in a file that has not been written.
		return "", fmt.Errorf("the call cannot be saved as a scenario%s: %s", r.secretsHint(), messages(err))
	}
	if changed == nil {
		if err := r.writeFlow(flowPath); err != nil {
			return "", err
		}
	}
	if err := scenario.Save(ctx, path, s, f, flowPath); err != nil {
		return "", err
	}
	played := scenario.Play(ctx, f, s, scenario.Options{}).Events
	return golden.Diff(gist(f, replay.Events), gist(f, played)), nil
}

func (r *Record) secretsHint() string {
	if len(r.placeholders) == 0 {
		return ""
	}
	return ", perhaps because its way turned on the value of a secret"
}

func messages(err error) string {
	if problems, located := errors.AsType[flow.Problems](err); located && len(problems) > 0 {
		return problems[0].Message
	}
	return err.Error()
}

// gist is the way that a call took, and what the agent said.
func gist(f *flow.Flow, events []interpreter.Event) (lines []byte) {
	for _, entry := range interpreter.Transcript(f, events) {
		if entry.NewNodeID != "" {
			lines = fmt.Appendf(lines, "enter %s\n", golden.Text(entry.NewNodeID))
		} else if entry.Role == "agent" {
			lines = fmt.Appendf(lines, "  agent: %s\n", golden.Text(entry.Content))
		}
	}
	return lines
}

// writeFlow writes the record's flow to path, and its components beside it.
func (r *Record) writeFlow(path string) error {
	g, absent := graph.Of(r.Flow), map[string][]byte{}
	for name, content := range g.Files {
		file := filepath.Join(filepath.Dir(path), name)
		if name == filepath.Base(g.File) {
			file = path
		}
		var indented bytes.Buffer
		if err := json.Indent(&indented, content, "", "  "); err != nil {
			return err
		}
		indented.WriteByte('\n')
		if stored, err := os.ReadFile(file); errors.Is(err, fs.ErrNotExist) {
			absent[file] = indented.Bytes()
		} else if !bytes.Equal(stored, indented.Bytes()) {
			return fmt.Errorf("%s: %w; save in another folder, or give the flow with --flow", file, fs.ErrExist)
		}
	}
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	for file, content := range absent {
		err = errors.Join(err, disk.Write(file, content, 0o666))
	}
	return err
}
