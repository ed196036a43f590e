package interpreter

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/recordfile"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/nodes"
)

// A Recorder writes the record of one call: its flow, and each input with its
// events. `callflow replay` runs it again with no network. But for the caller's
// own words, a record holds no secret. A Recorder is not safe for concurrent use.
type Recorder struct {
	w       io.Writer
	flow    *graph.Graph
	options Options
	secrets *recordfile.Secrets
	offered []string // the names of the last model request's functions
	written int
	err     error
}

// NewRecorder returns a recorder for the session that f and options start. It
// writes nothing before the first step, and has nothing to flush or close.
func NewRecorder(w io.Writer, f *flow.Flow, options Options) *Recorder {
	options.Variables = options.startingVariables()
	options.Secrets = slices.Clone(options.Secrets)
	return &Recorder{w: w, flow: graph.Of(f), options: options, secrets: recordfile.NewSecrets()}
}

// Record appends a step in one Write. Call it after every [Session.Step] that
// gave no error, from the first, and before the next. After an error it writes
// no more, and returns that error again; what was written can still be replayed.
// A nil Recorder records nothing.
func (r *Recorder) Record(s *Session, in Input, out Output) error { return r.record(s, in, out, nil) }

func (r *Recorder) record(s *Session, in Input, out Output, wait *Wait) error {
	if r == nil {
		return nil
	}
	switch {
	case in.Kind == InputVoicemail && !r.flow.HeedsVoicemail():
		return r.err // it changed nothing, and the record's format may lack it
	case in.Kind == InputUser || in.Kind == InputKeypad:
		in.Text = s.recorded
	}
	if r.err == nil {
		if err := r.write(&s.state.Vars, in, out, wait); err != nil {
			r.err = fmt.Errorf("recording the call: %w", err)
		}
	}
	return r.err
}

func (r *Recorder) write(vars *variables.Vars, in Input, out Output, wait *Wait) error {
	// The step comes first, since only the session can say what in it was secret.
	r.learn(vars)
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	if r.written == 0 {
		if err := encoder.Encode(r.header(vars)); err != nil {
			return err
		}
	}
	step := recordfile.Step[Input, Event]{Input: r.input(vars, in), Events: r.events(out.Events)}
	step.Structured = r.hide(string(in.Result.Structured))
	step.Wait = wait.milliseconds()
	step.Placeholders = r.secrets.Fresh()
	if err := encoder.Encode(step); err != nil {
		return err
	}
	for _, effect := range out.Effects {
		if effect.Kind == EffectAskModel {
			r.offered = namesIn(effect.Request.Functions)
		}
	}
	if r.written+lines.Len() > recordfile.MaxBytes {
		return fmt.Errorf("the record has reached the limit of %d MiB", recordfile.MaxBytes>>20)
	}
	r.written += lines.Len()
	_, err := r.w.Write(lines.Bytes())
	return err
}

// learn takes in the session's secrets, in an order that is the same on every run.
func (r *Recorder) learn(vars *variables.Vars) {
	for _, name := range vars.Names() {
		if vars.Secret(name) {
			for _, value := range [...]string{r.flow.Declared.Defaults[name], vars.Host[name], vars.Collected[name].Text, vars.Overrides[name]} {
				r.secrets.Add(value)
			}
		}
	}
	for _, value := range slices.Concat(r.flow.Declared.Credentials, vars.Retired, vars.Parts()) {
		r.secrets.Add(value)
	}
}

// header leaves out the metadata: only tools read it, and it may hold anything.
func (r *Recorder) header(vars *variables.Vars) recordfile.Header {
	header := recordfile.Header{
		Version: recordfile.VersionWithoutRetrieval, CallID: r.hide(r.options.CallID), Chat: r.options.Chat, StartNode: r.options.StartNode,
		Variables: r.variables(vars, r.options.Variables), Secrets: r.options.Secrets,
		Flow: filepath.Base(r.flow.File), Files: r.secrets.Files(r.flow, vars),
	}
	if r.options.Retrieve && r.flow.HasKnowledge() {
		header.Version, header.Retrieve = recordfile.VersionWithoutVoicemail, true
	}
	if r.flow.HeedsVoicemail() {
		header.Version = recordfile.Version
	}
	r.options = Options{} // a long call need not keep them
	header.Placeholders = r.secrets.Fresh()
	return header
}

func (r *Recorder) hide(text string) string { return r.secrets.Hide(validText(text)) }

func (r *Recorder) variables(vars *variables.Vars, values map[string]string) map[string]string {
	hidden := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if vars.Secret(name) {
			hidden[name] = r.secrets.Value(validText(values[name]))
		} else {
			hidden[name] = r.hide(values[name])
		}
	}
	return hidden
}

func (r *Recorder) input(vars *variables.Vars, in Input) Input {
	in.Text = validText(in.Text)
	if in.Kind != InputUser && in.Kind != InputKeypad {
		in.Text = r.hide(in.Text)
	}
	in.At = in.At.UTC()
	in.Failure = r.hide(in.Failure)
	in.Variables = r.variables(vars, in.Variables)
	in.Result = nodes.ToolResult{Text: r.hide(in.Result.Text), Blocks: slices.Clone(in.Result.Blocks), IsError: in.Result.IsError, Failure: r.hide(in.Result.Failure)}
	for i, block := range in.Result.Blocks {
		in.Result.Blocks[i] = r.hide(block)
	}
	in.Reply.Text = r.hide(in.Reply.Text)
	in.Reply.Calls = slices.Clone(in.Reply.Calls)
	for i, call := range in.Reply.Calls {
		if !slices.Contains(r.offered, call.Name) { // the model made it up
			call.Name = r.hide(call.Name)
		}
		in.Reply.Calls[i] = nodes.FunctionCall{Name: call.Name, Arguments: r.hide(call.Arguments)}
	}
	in.Tools = slices.Clone(in.Tools)
	for i, tool := range in.Tools {
		in.Tools[i].Description = r.hide(tool.Description)
		in.Tools[i].Parameters = json.RawMessage(r.hide(string(tool.Parameters)))
	}
	return in
}

func namesIn(functions []nodes.Function) (names []string) {
	for _, function := range functions {
		names = append(names, function.Name)
		if function.Tool != "" && function.Tool != function.Name {
			names = append(names, function.Tool)
		}
	}
	return names
}

func (r *Recorder) events(events []Event) []Event {
	masked := slices.Clone(events)
	for i, event := range masked {
		if event.Kind != EventUser && event.Kind != EventKeypad && event.Kind != EventAmended {
			masked[i].Text = r.secrets.Mask(event.Text)
		}
		if event.Edge != nil {
			edge := *event.Edge
			edge.Condition = r.secrets.Mask(edge.Condition)
			masked[i].Edge = &edge
		}
	}
	return masked
}

// A recorderState lets a record go on in another process.
type recorderState struct {
	Secrets recordfile.State `json:"secrets,omitzero"`
	Offered []string         `json:"offered,omitempty"`
	Written int              `json:"written"`
	// Stopped: a step is missing, so no later one could be replayed.
	Stopped bool `json:"stopped,omitempty"`
}

func (r *Recorder) state() *recorderState {
	if r == nil {
		return nil
	}
	return &recorderState{r.secrets.State(), r.offered, r.written, r.err != nil}
}

func (state *recorderState) resume(w io.Writer, g *graph.Graph) *Recorder {
	r := &Recorder{w: w, flow: g, secrets: state.Secrets.Secrets(), offered: state.Offered, written: state.Written}
	if state.Stopped {
		r.err = errors.New("the record had stopped before the call was resumed")
	}
	return r
}
