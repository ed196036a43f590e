package interpreter_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A walker plays caller, model, tools and host at random, and checks after each
// step what must hold of any call. It knows only what a host knows.
type walker struct {
	t       *rapid.T
	flow    *flow.Flow
	session *interpreter.Session
	// twin is restored or cloned before each step, and must do as session does.
	twin   *interpreter.Session
	now    time.Time
	events []interpreter.Event
	// waiting holds the effects that have no answer, by ID.
	waiting map[int]interpreter.Effect
	// sent holds the IDs of the tool calls that left the session.
	sent map[int]bool
	// heard is what the caller has heard for certain, and playing what may yet be cut off.
	heard, playing []string
	variables      map[string]string
	// metMachine: the host has reported one. What was said before then counts as heard, so nothing more is cut off.
	metMachine bool
}

func walkAtRandom(t *rapid.T, f *flow.Flow, steps int) {
	options := interpreter.Options{Variables: map[string]string{"token": walkSecret}}
	session, err := interpreter.NewSession(f, options)
	if err != nil {
		t.Fatal(err)
	}
	w := &walker{
		t: t, flow: f, session: session, twin: session.Clone(), now: rigTime,
		waiting: map[int]interpreter.Effect{}, sent: map[int]bool{}, variables: session.Variables(),
	}
	w.step(interpreter.Input{Kind: interpreter.InputStart})
	for range rapid.IntRange(0, steps).Draw(t, "steps") {
		if len(w.waiting) > 0 && (session.Ended() != "" || w.pick(4) < 3) {
			w.answer(false)
		} else if session.Ended() == "" {
			w.step(w.callerInput())
		} else if len(w.playing) > 0 && !w.metMachine {
			w.step(w.interruption())
		}
	}
	w.finish()
}

func (w *walker) pick(count int) int { return rapid.IntRange(0, count-1).Draw(w.t, "pick") }

func (w *walker) callerInput() interpreter.Input {
	switch w.pick(12) {
	case 4, 5, 6:
		return w.interruption()
	case 7:
		return interpreter.Input{Kind: interpreter.InputSpeaking}
	case 8:
		return interpreter.Input{Kind: interpreter.InputSilence, Duration: 10 * time.Second}
	case 9:
		return []interpreter.Input{{Kind: interpreter.InputKeypad, Text: "1"}, {Kind: interpreter.InputKeypad, Text: "8462#"}, {Kind: interpreter.InputVoicemail}}[w.pick(3)]
	case 10:
		return interpreter.Input{Kind: interpreter.InputVariables, Variables: map[string]string{"y": fmt.Sprint(w.pick(2))}}
	default:
		return interpreter.Input{Kind: interpreter.InputUser, Text: fmt.Sprint("words ", len(w.events)), Replace: w.pick(4) == 3}
	}
}

// interruption cuts the agent off after any word, also of a reply that is still streaming.
func (w *walker) interruption() interpreter.Input {
	if w.metMachine {
		return interpreter.Input{Kind: interpreter.InputSpeaking}
	}
	words := w.playing
	for _, effect := range w.waiting {
		if effect.Request != nil && effect.Request.Purpose.Speaks() {
			words = append(slices.Clip(words), "Half", "said")
		}
	}
	w.playing = words[:w.pick(len(words)+1)]
	return interpreter.Input{Kind: interpreter.InputInterrupted, Text: strings.Join(w.playing, " ")}
}

// answer answers any one waiting effect. A calm model only speaks or stays.
func (w *walker) answer(calm bool) {
	ids := slices.Sorted(maps.Keys(w.waiting))
	effect := w.waiting[ids[w.pick(len(ids))]]
	delete(w.waiting, effect.ID)
	if effect.Call != nil {
		results := []nodes.ToolResult{
			{Text: `{"x":1}`}, {Text: `{"x":2,"properties":{"a":{}}}`}, {Text: "plain " + walkSecret}, {},
			{Text: "refused", IsError: true}, {Failure: "no route for " + walkSecret},
		}
		w.step(interpreter.Input{Kind: interpreter.InputTool, ID: effect.ID, Result: results[w.pick(len(results))]})
		return
	}
	in := interpreter.Input{Kind: interpreter.InputModel, ID: effect.ID, Reply: nodes.ModelReply{Unchecked: true}}
	functions, kind := effect.Request.Functions, 0
	if !calm {
		kind = w.pick(10)
	}
	if kind == 0 || kind == 6 || len(functions) == 0 && kind < 6 {
		in.Reply.Text = fmt.Sprint("Reply number ", effect.ID, ".")
	}
	for range []int{0, 1, 1, 1, 1, 3, 1, 0, 0, 0}[kind] * min(len(functions), 1) {
		arguments := []string{`{"x":"1","digits":"1"}`, `{}`, `{"x":"2"}`, `{"x":`}[w.pick(4)]
		in.Reply.Calls = append(in.Reply.Calls, nodes.FunctionCall{Name: functions[w.pick(len(functions))].Name, Arguments: arguments})
	}
	switch kind {
	case 7:
		in.Reply.Calls = []nodes.FunctionCall{{Name: "never offered"}}
	case 8:
		in.Failure = "the stream was cut"
	}
	w.step(in)
}

func (w *walker) step(in interpreter.Input) {
	w.now = w.now.Add(time.Second)
	in.At = w.now
	out, err := w.session.Step(in)
	w.t.Logf("%s %q %v\n\t%s", in.Kind, in.Text, in.Reply.Calls, strings.Join(outputLines(out), "\n\t"))
	if err != nil {
		w.t.Fatal(err)
	}
	w.checkTwin(in, out)
	if in.Kind == interpreter.InputSilence || in.Kind == interpreter.InputInterrupted || slices.ContainsFunc(out.Events, isTurn) {
		w.heard = append(w.heard, w.playing...)
		w.playing = nil
	}
	w.takeEvents(out.Events)
	w.takeEffects(out.Effects)
	w.metMachine = w.metMachine || in.Kind == interpreter.InputVoicemail
	transcript := interpreter.Transcript(w.flow, w.events)
	w.checkTranscript(transcript)
	w.checkVisits(transcript)

	var pending []int
	for _, effect := range w.session.Pending() {
		pending = append(pending, effect.ID)
		if effect.Request != nil {
			w.checkConversation(effect.Request, transcript)
		}
	}
	slices.Sort(pending)
	if !slices.Equal(pending, slices.Sorted(maps.Keys(w.waiting))) {
		w.t.Fatalf("the session waits for %v, but its effects leave %v open", pending, w.waiting)
	}
	if w.session.Ended() == "" && len(pending) == 0 && w.session.Patience() == 0 {
		w.t.Fatal("the call is stuck: it waits for nothing, and no silence moves it")
	}
}

func isTurn(event interpreter.Event) bool {
	return event.Kind == interpreter.EventUser || event.Kind == interpreter.EventKeypad || event.Kind == interpreter.EventAmended
}

func (w *walker) checkTwin(in interpreter.Input, out interpreter.Output) {
	saved, err := w.twin.Save()
	if err == nil {
		w.twin, err = interpreter.Restore(w.flow, saved)
	}
	if err != nil {
		w.t.Fatal(err)
	}
	original := w.twin
	w.twin = original.Clone()
	twinOut, err := w.twin.Step(in)
	if got, want := w.encode(twinOut), w.encode(out); err != nil || got != want {
		w.t.Fatalf("a restored session gave %v\n%s\nand not\n%s", err, got, want)
	}
	if after, _ := original.Save(); string(after) != string(saved) {
		w.t.Fatalf("a clone's step changed its original from\n%s\nto\n%s", saved, after)
	}
}

func (w *walker) encode(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		w.t.Fatal(err)
	}
	return string(encoded)
}

func (w *walker) takeEvents(events []interpreter.Event) {
	if text := w.encode(events); strings.Contains(text, walkSecret) {
		w.t.Fatalf("an event shows the secret: %s", text)
	}
	w.events = append(w.events, events...)
	for _, event := range events {
		switch event.Kind {
		case interpreter.EventSet:
			w.variables[event.Name] = event.Text
		case interpreter.EventUnset:
			delete(w.variables, event.Name)
		default:
		}
	}
	if got := w.session.Variables(); !maps.Equal(got, w.variables) {
		w.t.Fatalf("the variables are %v, but the events say %v", got, w.variables)
	}
}

func (w *walker) takeEffects(effects []interpreter.Effect) {
	for _, effect := range effects {
		switch effect.Kind {
		case interpreter.EffectSay:
			w.playing = append(w.playing, strings.Fields(effect.Text)...)
		case interpreter.EffectAskModel:
			w.checkRequest(effect.Request)
			w.waiting[effect.ID] = effect
		case interpreter.EffectCancelModel:
			if w.waiting[effect.ID].Request == nil {
				w.t.Fatalf("request %d is cancelled, but is not under way", effect.ID)
			}
			delete(w.waiting, effect.ID)
		case interpreter.EffectCallTool:
			if w.sent[effect.ID] {
				w.t.Fatalf("call %d is sent twice", effect.ID)
			}
			w.waiting[effect.ID] = effect
			if !effect.Call.Describe {
				w.sent[effect.ID] = true
			}
		default:
		}
	}
}

// finish shows that the call is not stuck: it comes to rest, answers one more
// turn if it is at a node that talks, and can be hung up.
func (w *walker) finish() {
	w.drain()
	if w.session.Ended() == "" {
		w.step(interpreter.Input{Kind: interpreter.InputUser, Text: "anyone there"})
		w.drain()
		if w.session.Ended() == "" && graph.Of(w.flow).ByID[w.session.Node()].Talks() && len(w.playing) == 0 {
			w.t.Fatal("the caller's turn got no answer")
		}
	}
	w.step(interpreter.Input{Kind: interpreter.InputHangUp})
	if w.session.Ended() == "" {
		w.t.Fatal("the call outlived its hang-up")
	}
}

func (w *walker) drain() {
	for answers := 0; len(w.waiting) > 0; answers++ {
		if answers == 1000 {
			w.t.Fatal("the call never waits for the caller")
		}
		w.answer(true)
	}
}
