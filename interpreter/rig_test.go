package interpreter_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

var rigTime = time.Date(2026, time.June, 1, 16, 5, 0, 0, time.UTC)

// A rig drives a session by hand, one input at a time. It saves and restores
// the session before each, so every test of a rule also tests its saved form.
type rig struct {
	t       *testing.T
	flow    *flow.Flow
	session *interpreter.Session
	events  []interpreter.Event
	effects []interpreter.Effect
	unread  []string
}

func parseFlow(t interface{ Fatalf(string, ...any) }, source string) *flow.Flow {
	f, err := flow.Parse("flow.yaml", []byte(source))
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return f
}

// startRig starts a call with variables given as pairs of name and value.
func startRig(t *testing.T, source string, variables ...string) *rig {
	t.Helper()
	options := interpreter.Options{Variables: map[string]string{}}
	for pair := range slices.Chunk(variables, 2) {
		options.Variables[pair[0]] = pair[1]
	}
	return startRigWith(t, parseFlow(t, source), options)
}

func startRigWith(t *testing.T, f *flow.Flow, options interpreter.Options) *rig {
	t.Helper()
	session, err := interpreter.NewSession(f, options)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{t: t, flow: f, session: session}
	return r.step(interpreter.Input{Kind: interpreter.InputStart, At: rigTime})
}

func (r *rig) step(in interpreter.Input) *rig {
	r.t.Helper()
	saved, err := r.session.Save()
	if err == nil {
		r.session, err = interpreter.Restore(r.flow, saved)
	}
	if err != nil {
		r.t.Fatal(err)
	}
	out, err := r.session.Step(in)
	if err != nil {
		r.t.Fatalf("%s: %v", in.Kind, err)
	}
	r.events = append(r.events, out.Events...)
	r.effects = append(r.effects, out.Effects...)
	r.unread = append(r.unread, outputLines(out)...)
	return r
}

// outputLines gives the events, and then the effects that no event shows.
func outputLines(out interpreter.Output) (lines []string) {
	for _, event := range out.Events {
		words := []string{string(event.Kind), event.Name, event.Text}
		switch event.Kind {
		case interpreter.EventEntered:
			words = []string{"->", event.Node, "(" + event.Edge.Kind + ")"}
		case interpreter.EventRolledBack:
			words = append(words, event.Node)
		default:
		}
		lines = append(lines, strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " "))
	}
	for _, effect := range out.Effects {
		switch {
		case effect.Kind == interpreter.EffectAskModel:
			line := "? " + string(effect.Request.Purpose)
			for _, function := range effect.Request.Functions {
				line += " " + strings.TrimPrefix(function.Name, "transition_")
			}
			lines = append(lines, line)
		case effect.Kind == interpreter.EffectCallTool && effect.Call.Describe:
			lines = append(lines, "! describe "+effect.Call.Name)
		case effect.Kind == interpreter.EffectCancelModel || effect.Kind == interpreter.EffectHangUp:
			lines = append(lines, "! "+string(effect.Kind))
		}
	}
	return lines
}

// want compares all that has happened since the last want or skip.
func (r *rig) want(lines ...string) *rig {
	r.t.Helper()
	if diff := cmp.Diff(lines, r.unread); diff != "" {
		r.t.Fatalf("(-want +got):\n%s", diff)
	}
	return r.skip()
}

func (r *rig) skip() *rig {
	r.unread = nil
	return r
}

func (r *rig) wantTranscript(lines ...string) *rig {
	r.t.Helper()
	var got []string
	for _, entry := range interpreter.Transcript(r.flow, r.events) {
		got = append(got, fmt.Sprintf("%s: %s%s%s", entry.Role, entry.Name, entry.Content, entry.NewNodeID))
	}
	if diff := cmp.Diff(lines, got); diff != "" {
		r.t.Fatalf("transcript (-want +got):\n%s", diff)
	}
	return r
}

func (r *rig) user(text string) *rig {
	r.t.Helper()
	return r.step(interpreter.Input{Kind: interpreter.InputUser, Text: text})
}

func (r *rig) interrupt(heard string) *rig {
	r.t.Helper()
	return r.step(interpreter.Input{Kind: interpreter.InputInterrupted, Text: heard})
}

func (r *rig) silence(duration time.Duration) *rig {
	r.t.Helper()
	return r.step(interpreter.Input{Kind: interpreter.InputSilence, Duration: duration})
}

// pending returns the oldest effect of this kind that has no answer.
func (r *rig) pending(kind interpreter.EffectKind) interpreter.Effect {
	r.t.Helper()
	for _, effect := range r.session.Pending() {
		if effect.Kind == kind {
			return effect
		}
	}
	r.t.Fatalf("no %s is pending after %q", kind, r.unread)
	return interpreter.Effect{}
}

func (r *rig) request() *nodes.ModelRequest {
	r.t.Helper()
	return r.pending(interpreter.EffectAskModel).Request
}

func (r *rig) toolCall() *nodes.ToolCall {
	r.t.Helper()
	return r.pending(interpreter.EffectCallTool).Call
}

// model answers with text, and with calls given as pairs of name and arguments.
func (r *rig) model(text string, calls ...string) *rig {
	r.t.Helper()
	reply := nodes.ModelReply{Text: text}
	for pair := range slices.Chunk(calls, 2) {
		reply.Calls = append(reply.Calls, nodes.FunctionCall{Name: pair[0], Arguments: pair[1]})
	}
	return r.step(interpreter.Input{Kind: interpreter.InputModel, ID: r.pending(interpreter.EffectAskModel).ID, Reply: reply})
}

func (r *rig) choose(node string) *rig {
	r.t.Helper()
	return r.model("", "transition_to_"+node, "{}")
}

func (r *rig) modelFails(spoken string) *rig {
	r.t.Helper()
	id := r.pending(interpreter.EffectAskModel).ID
	return r.step(interpreter.Input{Kind: interpreter.InputModel, ID: id, Reply: nodes.ModelReply{Text: spoken}, Failure: "no answer"})
}

func (r *rig) tool(result nodes.ToolResult) *rig {
	r.t.Helper()
	return r.step(interpreter.Input{Kind: interpreter.InputTool, ID: r.pending(interpreter.EffectCallTool).ID, Result: result})
}

func (r *rig) result(text string) *rig {
	r.t.Helper()
	return r.tool(nodes.ToolResult{Text: text})
}
