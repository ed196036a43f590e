package calls

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A wholeCall has the shape of Retell's get-call, and of the call in its webhooks.
type wholeCall struct {
	call
	Text    *string `json:"transcript,omitempty"`
	Spoken  []entry `json:"transcript_object,omitzero"`
	Entries []entry `json:"transcript_with_tool_calls,omitzero"`
	Before  []entry `json:"pre_session_transcript_with_tool_calls,omitempty"`
	After   []entry `json:"post_session_transcript_with_tool_calls,omitempty"`
}

// An entry is one item of a transcript, with all that Retell's types require.
type entry struct {
	interpreter.Entry
	// Content is there even when it is empty, unlike an Entry's.
	Content *string `json:"content,omitempty"`
	// Words is empty, since the audio, and so the time of each word, is the platform's.
	Words []struct{} `json:"words,omitzero"`
	Type  string     `json:"type,omitempty"`
	// Time is in seconds from the start of the call.
	Time *float64 `json:"time_sec,omitempty"`
}

const (
	roleAgent      = "agent"
	roleUser       = "user"
	roleInvocation = "tool_call_invocation"
	roleResult     = "tool_call_result"
	roleTransition = "node_transition"
	// beginNode is where Retell's logs have a call come from.
	beginNode = "begin"
)

func entryOf(g *graph.Graph, plain interpreter.Entry, event interpreter.Event) entry {
	e := entry{Entry: plain}
	switch e.Role {
	case roleAgent, roleUser:
		e.Content, e.Words = &plain.Content, []struct{}{}
	case roleResult:
		e.Content = &plain.Content
	case roleInvocation:
		e.Type = string(g.ToolOf(event.Node, event.Name).Kind())
	case roleTransition:
		e.FormerNodeID = cmp.Or(e.FormerNodeID, beginNode)
		e.FormerNodeName = cmp.Or(e.FormerNodeName, beginNode)
	}
	return e
}

func sessionEntries(f *flow.Flow, events []interpreter.Event) (entries []entry) {
	for _, plain := range interpreter.Transcript(f, events) {
		entries = append(entries, entryOf(graph.Of(f), plain, events[plain.Event]))
	}
	return entries
}

// A reading is what a call's records say.
type reading struct {
	*dossier
	entries []entry
	waits   []float64
	tokens  []float64
}

// read works out from a call's records all that its dossier has of them, and returns it with its transcript.
func (k *Keeper) read(ctx context.Context, key string, d *dossier) (*wholeCall, error) {
	parts, err := k.env.Store.Record(ctx, key)
	if err != nil {
		return nil, err
	}
	r := &reading{dossier: d, entries: []entry{}}
	d.Tools = nil
	for i, l := range d.Legs {
		agent, err := k.agentOf(ctx, l)
		if err == nil {
			err = r.addLeg(i, agent.Flow, partsOf(parts, i).steps)
		}
		if err != nil {
			return nil, err
		}
	}
	d.Call.Latency, d.Call.Tokens = latencyOf(r.waits), tokenUsageOf(r.tokens)
	whole := &wholeCall{call: d.Call, Spoken: []entry{}, Entries: r.entries, Before: d.Before, After: d.After}
	var text strings.Builder
	for _, e := range r.entries {
		if speaker := speakers[e.Role]; speaker != "" {
			whole.Spoken = append(whole.Spoken, e)
			fmt.Fprintf(&text, "%s: %s\n", speaker, *e.Content)
		}
	}
	whole.Text = new(text.String())
	return whole, nil
}

var speakers = map[string]string{roleAgent: "Agent", roleUser: "User"}

func (r *reading) addLeg(number int, f *flow.Flow, steps []byte) error {
	var events []interpreter.Event
	var times []time.Time
	for line := range bytes.Lines(steps) {
		var step record.Step
		if err := json.Unmarshal(line, &step); err != nil {
			return fmt.Errorf("a stored record is damaged: %w", err)
		}
		r.count(&step)
		events = append(events, withExtraction(graph.Of(f), &step)...)
		times = append(times, slices.Repeat([]time.Time{step.Input.At}, len(events)-len(times))...)
	}
	invoked := map[string]entry{}
	for _, plain := range interpreter.Transcript(f, events) {
		e := entryOf(graph.Of(f), plain, events[plain.Event])
		e.Time = new(float64(max(times[plain.Event].UnixMilli()-r.Call.Started, 0)) / 1000)
		if e.ToolCallID != "" && number > 0 {
			e.ToolCallID += fmt.Sprint("_", number)
		}
		if e.Role == roleInvocation {
			invoked[e.ToolCallID] = e
		} else if invocation, found := invoked[e.ToolCallID]; found {
			r.noteUse(invocation, e)
		}
		r.entries = append(r.entries, e)
	}
	return nil
}

func (r *reading) noteUse(invocation, result entry) {
	r.Tools = append(r.Tools, toolUse{invocation.Name, invocation.Type, *result.Successful, int64(math.Round((*result.Time - *invocation.Time) * 1000))})
	if invocation.Type == string(nodes.ToolTransfer) && r.Call.Reason == nodes.EndedByTransfer {
		r.Call.Transfer = gjson.Get(invocation.Arguments, "number").String()
	}
}

// count takes a step's variables, its wait and its tokens.
func (r *reading) count(step *record.Step) {
	given := map[string]string{}
	for _, event := range step.Events {
		if event.Kind == interpreter.EventSet && step.Input.Kind == interpreter.InputVariables {
			given[event.Name] = event.Text
		} else {
			r.Call.collect(event)
		}
	}
	r.Call.give(given)
	if len(step.Wait) > 0 {
		r.waits = append(r.waits, float64(step.Waited().Milliseconds()))
	}
	if used := step.Input.Reply.Usage; used.InputTokens+used.OutputTokens > 0 {
		r.tokens = append(r.tokens, float64(used.InputTokens+used.OutputTokens))
	}
}

// withExtraction shows an extraction node as Retell's logs do: as a tool, whose result is the values.
func withExtraction(g *graph.Graph, step *record.Step) []interpreter.Event {
	values, node := document.Object(), ""
	for _, event := range step.Events {
		owner := g.ByID[event.Node]
		if event.Kind != interpreter.EventSet || step.Input.Kind != interpreter.InputModel || owner == nil || owner.Kind() != nodes.NodeExtract {
			break
		}
		values, node = values.With(event.Name, document.Text(event.Text)), event.Node
	}
	if node == "" {
		return step.Events
	}
	called := interpreter.Event{Kind: interpreter.EventToolCall, ID: step.Input.ID, Node: node, Name: string(nodes.NodeExtract), Text: "{}"}
	answered := called
	answered.Kind, answered.Text = interpreter.EventToolResult, values.String()
	return append([]interpreter.Event{called, answered}, step.Events...)
}
