package studio

import (
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/label"
	"github.com/callflow/callflow/interpreter"
)

// A trace is a call as the page shows it, be it live, scripted or recorded.
type trace struct {
	Steps []step `json:"steps"`
	// Variables are those before the first step; the steps hold each change.
	Variables map[string]string `json:"variables"`

	graph  *graph.Graph
	labels label.Labels
	// unshown is time that has passed since the last step that shows its own.
	unshown time.Duration
}

type step struct {
	interpreter.Event
	Why          string   `json:"why,omitempty"`
	Milliseconds *float64 `json:"ms,omitempty"`
	// Back is the number of inputs to keep, to answer differently here.
	Back *int `json:"back,omitempty"`
}

func newTrace(f *flow.Flow, options interpreter.Options) trace {
	t := trace{Steps: []step{}, Variables: map[string]string{}}
	if f == nil {
		return t
	}
	t.graph = graph.Of(f)
	t.labels = label.For(f)
	if session, err := interpreter.NewSession(f, options); err == nil {
		t.Variables = session.Variables()
	}
	return t
}

func (t *trace) add(events []interpreter.Event) {
	for _, event := range events {
		t.Steps = append(t.Steps, step{Event: event, Why: t.why(event.Edge)})
	}
}

// addTimed adds the events of one input, which it took this long to get and to work through.
func (t *trace) addTimed(events []interpreter.Event, took time.Duration) {
	first := len(t.Steps)
	t.add(events)
	t.unshown += took
	for i := first; i < len(t.Steps); i++ {
		switch t.Steps[i].Kind {
		case interpreter.EventEntered, interpreter.EventAgent, interpreter.EventToolCall, interpreter.EventToolResult, interpreter.EventToolError:
			t.Steps[i].Milliseconds = new(t.unshown.Seconds() * 1000)
			t.unshown = 0
		default:
		}
	}
}

var reasons = map[string]string{
	graph.EdgeStart: "the call starts here", graph.EdgeElse: "else: no other edge matched", graph.EdgeNext: "next",
	graph.EdgeAlways: "always, whatever was said", graph.EdgeError: "on error: the tool failed", graph.EdgeSuccess: "on success",
	graph.EdgeSilence: "on silence: the reminders were used up", graph.EdgeVoicemail: "on voicemail: a machine answered",
	graph.EdgeInward: "the component starts here", graph.EdgeOutward: "the component is done",
}

// why says in words why an edge was taken.
func (t *trace) why(way *interpreter.Edge) string {
	if way == nil {
		return ""
	}
	if reason, fixed := reasons[way.Kind]; fixed {
		return reason
	}
	if to := t.graph.ByID[way.To]; way.Kind == graph.EdgeGlobal && to != nil && to.Global != nil {
		return "from anywhere: " + t.labels.Edge(to.Global.Jump)
	}
	if from := t.graph.ByID[way.From]; from != nil {
		for _, edge := range from.Exits() {
			if edge.Key == way.Key && edge.Test == nil {
				return "chosen: " + t.labels.Edge(edge)
			} else if edge.Key == way.Key {
				return t.labels.Edge(edge)
			}
		}
	}
	return way.Kind
}
