package scenario

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// checkLoop fails a call that ran round a cycle, unless that is the point of the scenario.
func (p *player) checkLoop() {
	if p.Session.Ended() == nodes.EndedByLoop && p.scenario.Expect.Ended.String() != nodes.EndedByLoop {
		p.fail(p.script.turn.Pos, "loop", "%s", p.lastEvent(interpreter.EventProblem, "").Text)
	}
}

func (p *player) lastEvent(kind interpreter.EventKind, name string) interpreter.Event {
	for _, event := range slices.Backward(p.Events) {
		if event.Kind == kind && event.Name == name {
			return event
		}
	}
	return interpreter.Event{}
}

func (p *player) shownArguments(call *nodes.ToolCall) string {
	return p.lastEvent(interpreter.EventToolCall, call.Name).Text
}

// masked hides what the scenario gives for an argument that is named like a secret.
func (p *player) masked(arguments *document.Node) *document.Node {
	for _, field := range arguments.Fields {
		if variables.Authenticates(field.Key) {
			arguments = arguments.With(field.Key, document.Text(variables.Mask))
		}
	}
	return arguments
}

func (p *player) checkExpected() {
	expect, session := p.scenario.Expect, p.Session
	if want := expect.Node; want != nil && !p.isAt(want.Text) {
		p.fail(want.Pos, "unexpected", "the call is at node %q, want %q%s", session.Node(), want.Text, hintUnlessKnown(want.Text, slices.Sorted(maps.Keys(p.graph.ByID))))
	}
	if len(p.Failures) > 0 && session.Ended() == "" && p.graph.ByID[session.Node()].WaitUntilHeard {
		p.Failures[0].Message += "; its line has yet to play out, as it does in a turn such as silence: 1s"
	}
	if want := expect.Ended; want != nil && !endedAsWanted(session.Ended(), want) {
		p.fail(want.Pos, "unexpected", "ended is %s, want %s", cmp.Or(session.Ended(), "false"), cmp.Or(want.String(), "false"))
	}
	shown := session.Variables()
	for _, field := range cmp.Or(expect.Variables, document.Object()).Fields {
		got, set := session.Variable(field.Key)
		want, wantSet := field.Value.String(), field.Value.Kind != document.Null
		switch {
		case set == wantSet && (!set || got == want || shown[field.Key] == want):
		case !set:
			p.fail(field.Pos, "unexpected", "variable %s is unset%s", field.Key, hintUnlessKnown(field.Key, slices.Sorted(maps.Keys(shown))))
		case shown[field.Key] == variables.Mask:
			p.fail(field.Pos, "unexpected", "the secret variable %s has another value", field.Key)
		case !wantSet:
			p.fail(field.Pos, "unexpected", "variable %s is %q, want it unset", field.Key, got)
		default:
			p.fail(field.Pos, "unexpected", "variable %s is %q, want %q", field.Key, got, want)
		}
	}
}

// endedAsWanted takes a reason, true or false. Null is false.
func endedAsWanted(reason string, want *document.Node) bool {
	if want.Kind == document.Null {
		return reason == ""
	}
	wanted := cmp.Or(want.String(), "false")
	return wanted == reason || wanted == strconv.FormatBool(reason != "")
}
