package interpreter

import (
	"slices"

	"github.com/callflow/callflow/globals"
	"github.com/callflow/callflow/internal/graph"
)

// A Probe is how this module's analysis searches a flow; hosts have no use for
// it. It is a session that moves one phase at a time and keeps only what steers
// the walk, so that a flow has few of them. A probe never changes.
type Probe struct {
	*Session
	// exact keeps cool-downs and the whole way back through nested global nodes.
	exact bool
}

// NewProbe returns a probe that waits for [InputStart].
func NewProbe(g *graph.Graph, exact bool) Probe {
	s := &Session{s: state{Place: place{Node: g.Start.To, Phase: phaseNew}}}
	s.bind(g)
	return Probe{s, exact}
}

type probeStatus struct {
	// Moving: it goes on without an input. Listening: it waits for the caller
	// alone. Asking: it waits for the model.
	Moving, Listening, Asking bool
	// Marked: an interruption can bring a call back to this point.
	Marked bool
	// Deferred: the agent has yet to open the call.
	Deferred bool
	// Nested: part of the way back from a global node has been forgotten.
	Nested bool
}

// Status says what the probe can do next.
func (p Probe) Status() probeStatus {
	at, open := &p.s.Place, p.s.Ended == "" && !p.busy()
	waits := p.s.Stalled || at.Phase == phaseListen || at.Phase == phaseNew
	return probeStatus{
		Moving: open && !waits, Listening: open && waits && len(p.s.Running) == 0, Asking: p.s.Asking != nil,
		Marked:   p.s.MarkDue || at.Phase == phaseEnter && p.node.Action != nil,
		Deferred: at.Visit.Deferred, Nested: len(at.Origins) > 1 && at.Origins[0].Global == "",
	}
}

// Next takes an input, or runs one phase if it has no kind. Every variable is
// read from scope. Where the outcome depends on a forgotten way back, it
// returns all that are possible, and sure is false.
func (p Probe) Next(in Input, scope globals.Scope) (next []Probe, events []Event, sure bool) {
	origins := p.s.Place.Origins
	moved, events := p.move(in, scope, origins)
	if !p.Status().Nested || len(moved.s.Place.Origins) > 1 || globalAround(moved.node) == nil {
		return []Probe{moved.forget()}, events, true
	}
	first, top := origins[0].From, origins[1].Global
	for _, from := range p.flow.Nodes {
		for _, below := range []*graph.Node{from, from.Parent} {
			if below == nil || below.Global == nil {
				continue
			}
			last := origin{top, from.ID}
			for _, guess := range [][]origin{{last}, {{below.ID, first}, last}, {{"", first}, {below.ID, below.ID}, last}} {
				moved, _ := p.move(in, scope, guess)
				next = append(next, moved.forget())
			}
		}
	}
	return next, events, false
}

func globalAround(node *graph.Node) *graph.Node {
	for node != nil && node.Global == nil {
		node = node.Parent
	}
	return node
}

func (p Probe) move(in Input, scope globals.Scope, origins []origin) (Probe, []Event) {
	s := p.Clone()
	s.s.Vars.Bind(&p.flow.Declared, scope)
	s.s.Place.Origins = origins
	switch in.Kind {
	case InputStart:
		s.start()
	case InputUser:
		s.hear(roleUser, in.Text, false)
	case InputSilence:
		s.wait(in.Duration)
	case InputModel:
		s.answer(in.Reply, in.Failure)
		s.s.MarkDue = true // any answer may come with words
	case InputTool:
		s.receive(in.ID, in.Result)
	default:
		s.s.MarkDue = false
		s.tick()
	}
	events := s.out.Events
	s.out = Output{}
	return Probe{s, p.exact}, events
}

// forget drops what does not steer the walk, and the counters that only ever
// stop it. A field that is not named here is kept, which costs time but no proof.
func (p Probe) forget() Probe {
	const maxBackground = 4
	s, at := &p.s, &p.s.Place
	s.History, s.Marks, s.Undo, s.SpeechFrom, s.Quiet, s.ToolError, s.Vars = nil, nil, nil, 0, quiet{}, "", globals.Vars{}
	at.Returns, at.Trail, at.Visit.Rounds = nil, nil, 0
	if at.Previous != "" {
		at.Previous = p.flow.Start.To
	}
	if len(s.Running) > maxBackground {
		s.Running = slices.Delete(s.Running, 0, 1)
	}
	for i := range s.Running {
		s.Running[i].ID = i + 1
	}
	if s.LastID = maxBackground + 1; s.Asking != nil {
		asking := *s.Asking
		asking.ID, s.Asking = s.LastID, &asking
	}
	for len(at.Origins) > 0 && at.Origins[0].Global != "" && len(p.flow.ByID[at.Origins[0].Global].Global.Back) == 0 {
		at.Origins = at.Origins[1:]
	}
	if !p.exact {
		// Of nested global nodes, only the last and the node that all began at are kept.
		if at.Cooling = nil; len(at.Origins) > 1 {
			top := at.Origins[len(at.Origins)-1].Global
			at.Origins = []origin{{"", at.Origins[0].From}, {top, top}}
		}
	}
	p.bind(p.flow)
	return p
}
