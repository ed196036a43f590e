package record_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

func TestAnOffsetAndACallThatWasTakenBackAreKept(t *testing.T) {
	f, err := flow.Parse("flow.yaml", []byte(`
nodes:
  - {id: a, say: Hello there., edges: [{when: last_user_message == "agent", to: b}], else: c}
  - {id: b, type: transfer_call, say: Hold on., transfer_destination: "+14155550123"}
  - {id: c, say: Go on.}`))
	testkit.Must(t, err)
	session, err := interpreter.NewSession(f, interpreter.Options{})
	testkit.Must(t, err)
	var file bytes.Buffer
	recorder := interpreter.NewRecorder(&file, f, interpreter.Options{})
	var events []interpreter.Event
	step := func(in interpreter.Input) (lastEffect int) {
		out, err := session.Step(in)
		testkit.Must(t, err)
		testkit.Must(t, recorder.Record(session, in, out))
		events = append(events, out.Events...)
		for _, effect := range out.Effects {
			lastEffect = effect.ID
		}
		return lastEffect
	}
	greeting := step(interpreter.Input{Kind: interpreter.InputStart})
	step(interpreter.Input{Kind: interpreter.InputInterrupted, ID: greeting, Offset: len("Hello")})
	transfer := step(interpreter.Input{Kind: interpreter.InputUser, Text: "agent"})
	step(interpreter.Input{Kind: interpreter.InputInterrupted, Unstarted: []int{transfer}})
	step(interpreter.Input{Kind: interpreter.InputUser, Text: "no"})

	wantTheCall := func(events []interpreter.Event) {
		t.Helper()
		var spoken []string
		for _, entry := range interpreter.Transcript(f, events) {
			if entry.Role != "node_transition" {
				spoken = append(spoken, entry.Content)
			}
		}
		testkit.Equal(t, spoken, []string{"Hello", "agent no", "Go on."})
	}
	wantTheCall(events)

	folder := testkit.NewFolder(t)
	folder.Write("call.record.jsonl", file.String())
	loaded, err := record.Load(filepath.Join(folder.Path, "call.record.jsonl"))
	testkit.Must(t, err)
	for _, changed := range []*flow.Flow{nil, f} {
		result, err := loaded.Replay(changed)
		testkit.Must(t, err)
		wantTheCall(result.Events)

		script, err := scenario.FromInputs(f, interpreter.Options{}, result.Inputs)
		testkit.Must(t, err)
		script.Flow = "flow.yaml"
		folder.Write("call.scenario.yaml", string(script.YAML()))
		script, err = scenario.Load(filepath.Join(folder.Path, "call.scenario.yaml"))
		testkit.Must(t, err)
		wantTheCall(scenario.Play(t.Context(), f, script, scenario.Options{}).Events)
	}
}
