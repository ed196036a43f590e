package record_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func parse(t failer, source string) *flow.Flow {
	t.Helper()
	f, err := flow.Parse("flow.yaml", []byte(source))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return f
}

// A call is a session that a test drives and records.
type call struct {
	t        failer
	flow     *flow.Flow
	session  *interpreter.Session
	recorder *interpreter.Recorder
	file     bytes.Buffer
	now      time.Time
	events   []interpreter.Event
}

// dial starts a call with variables given as pairs of name and value.
func dial(t failer, source string, variables ...string) *call {
	t.Helper()
	options := interpreter.Options{Variables: map[string]string{}}
	for i := 0; i < len(variables); i += 2 {
		options.Variables[variables[i]] = variables[i+1]
	}
	return dialWith(t, parse(t, source), options)
}

func dialWith(t failer, f *flow.Flow, options interpreter.Options) *call {
	t.Helper()
	session, err := interpreter.NewSession(f, options)
	if err != nil {
		t.Fatalf("%v", err)
	}
	c := &call{t: t, flow: f, session: session, now: time.Date(2026, time.January, 5, 9, 0, 0, 0, time.UTC)}
	c.recorder = interpreter.NewRecorder(&c.file, f, options)
	return c.step(interpreter.Input{Kind: interpreter.InputStart})
}

func (c *call) step(in interpreter.Input) *call {
	c.t.Helper()
	in.At = c.now
	c.now = c.now.Add(time.Second)
	out, err := c.session.Step(in)
	if err == nil {
		err = c.recorder.Record(c.session, in, out)
	}
	if err != nil {
		c.t.Fatalf("%s: %v", in.Kind, err)
	}
	c.events = append(c.events, out.Events...)
	return c
}

func (c *call) user(text string) *call {
	c.t.Helper()
	return c.step(interpreter.Input{Kind: interpreter.InputUser, Text: text})
}

func (c *call) pending(kind interpreter.EffectKind) (id int) {
	for _, effect := range c.session.Pending() {
		if effect.Kind == kind {
			id = effect.ID
		}
	}
	return id
}

func (c *call) model(reply nodes.ModelReply) *call {
	c.t.Helper()
	return c.step(interpreter.Input{Kind: interpreter.InputModel, ID: c.pending(interpreter.EffectAskModel), Reply: reply})
}

func (c *call) reply(text string) *call {
	c.t.Helper()
	return c.model(nodes.ModelReply{Text: text})
}

func (c *call) calls(function, arguments string) *call {
	c.t.Helper()
	return c.model(nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: function, Arguments: arguments}}})
}

func (c *call) tool(result nodes.ToolResult) *call {
	c.t.Helper()
	return c.step(interpreter.Input{Kind: interpreter.InputTool, ID: c.pending(interpreter.EffectCallTool), Result: result})
}

func (c *call) result(text string) *call {
	c.t.Helper()
	return c.tool(nodes.ToolResult{Text: text})
}

func (c *call) replay(changed *flow.Flow) *record.Result {
	c.t.Helper()
	r, err := record.Parse(c.file.Bytes())
	if err != nil {
		c.t.Fatalf("%v\n%s", err, &c.file)
	}
	result, err := r.Replay(changed)
	if err != nil {
		c.t.Fatalf("%v", err)
	}
	return result
}

// wantSameReplay replays on the record's flow, and on the real one as if it had changed.
func (c *call) wantSameReplay() {
	c.t.Helper()
	for _, changed := range []*flow.Flow{nil, c.flow} {
		result := c.replay(changed)
		if result.Divergence != nil || result.Notes != nil {
			c.t.Fatalf("parts %+v, with notes %q\n%s", result.Divergence, result.Notes, &c.file)
		}
		got := []any{interpreter.Transcript(c.flow, result.Events), len(result.Events), result.Node, result.Ended, result.Variables}
		want := []any{interpreter.Transcript(c.flow, c.events), len(c.events), c.session.Node(), c.session.Ended(), c.session.Variables()}
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(interpreter.Entry{})); diff != "" {
			c.t.Fatalf("(-call +replay):\n%s\n%s", diff, &c.file)
		}
	}
}

func (c *call) wantAbsent(t *testing.T, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(c.file.String(), secret) {
			t.Errorf("the record holds %q:\n%s", secret, &c.file)
		}
	}
}
