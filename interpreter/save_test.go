package interpreter_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// savedFixtures returns sessions that were saved along two calls, and their flow.
func savedFixtures(t testing.TB) (*flow.Flow, [][]byte) {
	f, err := flow.Load("testdata/saved/flow.yaml")
	if err != nil {
		t.Fatal(err)
	}
	lines, err := os.ReadFile("testdata/saved/format-1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return f, slices.Collect(bytes.Lines(lines))
}

func TestFormat1StillRestores(t *testing.T) {
	f, fixtures := savedFixtures(t)
	var rigs []*rig
	for _, saved := range fixtures {
		session, err := interpreter.Restore(f, saved)
		if err != nil {
			t.Fatal(err)
		}
		if again, _ := session.Save(); !bytes.Equal(again, saved) {
			t.Errorf("restoring lost something of\n%s\nand left\n%s", saved, again)
		}
		rigs = append(rigs, &rig{t: t, flow: f, session: session})
	}
	rigs[2].result(`{"status":"sent"}`).want(`tool_result get {"status":"sent"}`, "set status sent", "-> desk (next)", "? reply log transfer")
	if got := rigs[2].request().StandIn; got != "[desk order=05467 status=sent]" {
		t.Errorf("got %s", got)
	}
	rigs[6].model("Connecting.").result("").
		want("agent Connecting.", `tool_call transfer {"number":"+14155550123"}`, "tool_result transfer ok", "ended call_transfer")
}

func TestRestoreSaysWhatIsWrong(t *testing.T) {
	f, _ := savedFixtures(t)
	for saved, want := range map[string]string{
		``:                            "not a saved session",
		`{"version":1,"place":{"nod`:  "not a saved session",
		strings.Repeat(`{"a":`, 1e5):  "not a saved session",
		`{}`:                          "it has no version",
		`{"version":2,"history":"?"}`: "format 2 by a newer callflow",
		`{"version":1,"place":{"node":"old","phase":"listen"}}`:                                                     `node "old" is gone`,
		`{"version":1,"place":{"node":"ask","phase":"dance"}}`:                                                      `unknown phase "dance"`,
		`{"version":1,"place":{"node":"ask","phase":"listen"},"offered":[{"kind":"mcp","name":"x"}]}`:               "the kind host or client",
		`{"version":1,"place":{"node":"ask","phase":"listen"},"running":[{"call":{"node":"lookup","name":"put"}}]}`: `running tool "put"`,
	} {
		if _, err := interpreter.Restore(f, []byte(saved)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %q", saved, err, want)
		}
	}
}

func TestASessionGoesOnInAChangedFlow(t *testing.T) {
	r := startRig(t, `nodes: [{id: a, say: One., always: b}, {id: b, say: Two.}]`).user("hi").skip()
	r.flow = parseFlow(t, `nodes: [{id: b, say: Two., always: c}, {id: c, say: Three.}]`)
	r.interrupt("").want("interrupted", "cut").user("so").want("user so", "-> c (always)", "agent Three.")
}

// stepEveryWay gives a session each kind of input, and then goes on for a while.
// Whatever the session holds, it must not panic, and must save to what restores.
func stepEveryWay(t *testing.T, f *flow.Flow, saved []byte, text string) {
	restored, err := interpreter.Restore(f, saved)
	if err != nil {
		return
	}
	for _, kind := range []interpreter.InputKind{
		interpreter.InputStart, interpreter.InputUser, interpreter.InputKeypad, interpreter.InputSilence, interpreter.InputInterrupted, interpreter.InputHangUp,
	} {
		session := restored.Clone()
		_, _ = session.Step(interpreter.Input{Kind: kind, Text: text, Duration: time.Minute}) // it may be refused
		for range 4 {
			for _, effect := range session.Pending() {
				in := interpreter.Input{Kind: interpreter.InputTool, ID: effect.ID, Result: nodes.ToolResult{Text: text}}
				if effect.Request != nil {
					in.Kind, in.Reply.Text = interpreter.InputModel, text
					for _, function := range effect.Request.Functions {
						in.Reply.Calls = append(in.Reply.Calls, nodes.FunctionCall{Name: function.Name, Arguments: text})
					}
				}
				_, _ = session.Step(in)
			}
			session.Patience()
		}
		again, err := session.Save()
		if err == nil {
			_, err = interpreter.Restore(f, again)
		}
		if err != nil {
			t.Fatalf("%v, after %s on %s", err, kind, saved)
		}
	}
}

func TestASessionSplicedFromTwoDoesNotPanic(t *testing.T) {
	f, fixtures := savedFixtures(t)
	fields := make([]map[string]json.RawMessage, len(fixtures))
	for i, saved := range fixtures {
		if err := json.Unmarshal(saved, &fields[i]); err != nil {
			t.Fatal(err)
		}
	}
	for _, base := range fields {
		for _, donor := range fields {
			for _, key := range []string{"place", "asking", "running", "marks", "history", "last_id"} {
				spliced := maps.Clone(base)
				spliced[key] = donor[key]
				saved, _ := json.Marshal(spliced)
				stepEveryWay(t, f, saved, "{}")
			}
		}
	}
}

func FuzzRestoreAndStep(f *testing.F) {
	fixtureFlow, fixtures := savedFixtures(f)
	for _, saved := range fixtures {
		f.Add(saved, `{"order":"1","status":["\ud800"]}`)
		f.Add(saved, "12\xff#")
	}
	f.Fuzz(func(t *testing.T, saved []byte, text string) { stepEveryWay(t, fixtureFlow, saved, text) })
}
