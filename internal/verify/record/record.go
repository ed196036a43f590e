// Package record reads the records of calls, and runs them again on the flow
// that they hold or on a changed one.
package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"testing/fstest"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/recordfile"
	"github.com/callflow/callflow/interpreter"
)

const opening = `{"callflow_record":`

// Errors of [Parse] and [Load].
var (
	ErrNotRecord = errors.New("not the record of a call")
	ErrNoSteps   = errors.New("the record is cut off before the call starts, so there is nothing to replay")
)

var errTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", recordfile.MaxBytes>>20)

// A Record is one recorded call.
type Record struct {
	// Flow is the flow that the call ran on, with placeholders for its secrets.
	Flow    *flow.Flow
	Options interpreter.Options
	Steps   []Step
	// Cut says that the last line is incomplete, and was left out.
	Cut bool

	placeholders []string
	version      int
	// anyWords lets a changed flow word its sentences otherwise.
	anyWords bool
}

// A Step is an input, and the events that it gave in the call.
type Step = recordfile.Step[interpreter.Input, interpreter.Event]

// Write records a call whose inputs are all known.
func Write(w io.Writer, f *flow.Flow, options interpreter.Options, inputs []interpreter.Input) error {
	session, err := interpreter.NewSession(f, options)
	if err != nil {
		return err
	}
	recorder := interpreter.NewRecorder(w, f, options)
	for _, in := range inputs {
		out, err := session.Step(in)
		if err != nil {
			return err
		}
		if err := recorder.Record(session, in, out); err != nil {
			return err
		}
	}
	return nil
}

// Load reads the record in a file. Its errors name the file.
func Load(path string) (*Record, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	record, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return record, nil
}

// ReadFile refuses a file that is larger than a record may be. Its errors name the file.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > recordfile.MaxBytes {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	data, err := io.ReadAll(io.LimitReader(file, recordfile.MaxBytes+1))
	if err == nil && len(data) > recordfile.MaxBytes {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	return data, err
}

// Parse reads a record, up to the last line that is whole.
func Parse(data []byte) (*Record, error) { return parse(data, nil) }

// parse takes the record's flow from compiled, unless that is nil.
func parse(data []byte, compiled *flow.Flow) (*Record, error) {
	data, err := document.Decode(data)
	if err != nil {
		return nil, err
	}
	// A crash can leave zeros where the file had grown but was not yet written.
	data = bytes.TrimRight(data, "\x00 \t\r\n")
	lines := reader{data, json.NewDecoder(bytes.NewReader(data))}
	record, err := lines.header(compiled)
	if err != nil {
		return nil, err
	}
	for err == nil {
		err = lines.step(record)
	}
	record.Cut = errors.Is(err, io.ErrUnexpectedEOF)
	switch {
	case !record.Cut && !errors.Is(err, io.EOF):
		return nil, err
	case len(record.Steps) == 0:
		return nil, ErrNoSteps
	}
	return record, nil
}

// A reader takes one JSON value after another, so a record may have been indented.
type reader struct {
	data    []byte
	decoder *json.Decoder
}

func (r reader) header(f *flow.Flow) (*Record, error) {
	var header recordfile.Header
	err := r.decoder.Decode(&header)
	begun := bytes.HasPrefix(r.data, []byte(opening[:min(len(opening), len(r.data))]))
	switch {
	case header.Version > recordfile.Version:
		return nil, fmt.Errorf("the record is in format %d, from a newer callflow; this one reads up to %d", header.Version, recordfile.Version)
	case begun && (errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)):
		return nil, ErrNoSteps
	case begun && err != nil:
		return nil, r.damaged(0, err)
	case err != nil || header.Version < 1:
		return nil, fmt.Errorf("%w: one starts with %s", ErrNotRecord, opening)
	}
	if f == nil {
		f, err = compile(header.Flow, header.Files)
	}
	if err != nil {
		// Not wrapped: its places are in no file that the user could open.
		return nil, fmt.Errorf("the flow in the record does not load: %s", err.Error())
	}
	return &Record{Flow: f, version: header.Version, placeholders: header.Placeholders, Options: interpreter.Options{
		Variables: header.Variables, Secrets: header.Secrets, CallID: header.CallID, StartNode: header.StartNode, Chat: header.Chat, Retrieve: header.Retrieve,
	}}, nil
}

func compile[Data ~[]byte](name string, files map[string]Data) (*flow.Flow, error) {
	folder := fstest.MapFS{}
	for name, content := range files {
		folder[name] = &fstest.MapFile{Data: content}
	}
	return flow.LoadFS(folder, name)
}

func (r reader) step(record *Record) error {
	offset := r.decoder.InputOffset()
	var line struct {
		Step
		Version int `json:"callflow_record"`
	}
	switch err := r.decoder.Decode(&line); {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return err
	case err != nil:
		return r.damaged(offset, err)
	case line.Version != 0:
		return r.damaged(offset, errors.New("a second record starts here; keep one to a file"))
	case line.Input.Kind == "":
		return r.damaged(offset, errors.New("it has no input"))
	}
	for _, event := range line.Events {
		if event.Kind == interpreter.EventEntered && event.Edge == nil {
			return r.damaged(offset, errors.New("an entered event has no edge"))
		}
	}
	if line.Structured != "" {
		line.Input.Result.Structured = json.RawMessage(line.Structured)
	}
	record.Steps = append(record.Steps, line.Step)
	record.placeholders = append(record.placeholders, line.Placeholders...)
	return nil
}

// damaged names the line of the value that follows offset.
func (r reader) damaged(offset int64, why error) error {
	start := len(r.data) - len(bytes.TrimLeft(r.data[offset:], " \t\r\n"))
	return fmt.Errorf("line %d is damaged: %w", bytes.Count(r.data[:start], []byte("\n"))+1, why)
}

// Transcript returns the call as it was recorded.
func (r *Record) Transcript() []interpreter.Entry { return interpreter.Transcript(r.Flow, r.Events()) }

// Events returns those of all the steps.
func (r *Record) Events() (events []interpreter.Event) {
	for _, step := range r.Steps {
		events = append(events, step.Events...)
	}
	return events
}
