// Package pasttest makes calls that are over, with the records that a server would have written.
package pasttest

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// turnLength is how long the caller takes over each turn.
const turnLength = 10 * time.Second

// A Call is what happens in a call to a flow that needs no model.
type Call struct {
	Agent, ID, Caller string
	Started           time.Time
	// Words are the caller's turns. After the last, the caller hangs up if the agent has not.
	Words []string
	// ToolError, if set, is what each tool fails with. ToolTime is how long each takes.
	ToolError string
	ToolTime  time.Duration

	// These are in no record, and for a test that stores the call. Tenant and Storage have their defaults if empty.
	Tenant, Storage string
	Analysis        *interpreter.Analysis
	// SwappedTo is an agent that took the call over.
	SwappedTo string

	// Record, Reason and Ended are set by Play.
	Record []byte
	Reason string
	Ended  time.Time
}

// Play runs the call through the interpreter.
func (c Call) Play(t testing.TB, f *flow.Flow) Call {
	options := interpreter.Options{CallID: c.ID, Variables: map[string]string{"user_number": c.Caller}}
	session, err := interpreter.NewSession(f, options)
	testkit.Must(t, err)
	var record bytes.Buffer
	recorder, driver := interpreter.NewRecorder(&record, f, options), drive.Driver{Session: session}
	c.Ended = c.Started
	step := func(in interpreter.Input, after time.Duration) {
		c.Ended = c.Ended.Add(after)
		in.At = c.Ended
		out, err := driver.Step(in)
		testkit.Must(t, cmp.Or(err, recorder.Record(session, in, out)))
	}
	step(interpreter.Input{Kind: interpreter.InputStart}, 0)
	for _, words := range c.Words {
		step(interpreter.Input{Kind: interpreter.InputUser, Text: words}, turnLength)
		var waited time.Duration
		for len(driver.Waiting()) > 0 {
			result := nodes.ToolResult{Text: cmp.Or(c.ToolError, "{}"), IsError: c.ToolError != ""}
			step(drive.To(driver.Waiting()[0], interpreter.Input{Result: result}), c.ToolTime)
			waited += c.ToolTime
		}
		record.Truncate(record.Len() - len("}\n"))
		fmt.Fprintf(&record, `,"wait_ms":{"tool":%d}}`+"\n", waited.Milliseconds())
	}
	if session.Ended() == "" {
		step(interpreter.Input{Kind: interpreter.InputHangUp}, turnLength)
	}
	c.Record, c.Reason = record.Bytes(), session.Ended()
	return c
}

// Write puts the records of calls in a folder, named as --record does.
func Write(t testing.TB, folder string, calls ...Call) {
	testkit.Must(t, os.MkdirAll(folder, 0o700))
	for _, c := range calls {
		path := filepath.Join(folder, c.Started.UTC().Format("20060102T150405Z-")+c.Agent+"-"+c.ID+"-123.record.jsonl")
		testkit.Must(t, os.WriteFile(path, c.Record, 0o600))
		testkit.Must(t, os.Chtimes(path, c.Ended, c.Ended))
	}
}
