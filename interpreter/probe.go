package interpreter

import (
	"slices"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/probe"
	"github.com/callflow/callflow/internal/core/variables"
)

func init() { probe.Moves = prober{} }

// A prober carries out the moves of the search, which need a session's insides.
type prober struct{}

func (prober) New(g *graph.Graph) *Session {
	s := &Session{state: state{Place: place{Node: g.Start.To, Phase: phaseNew}}}
	s.bind(g)
	return s
}

func (prober) Status(s *Session) probe.Status {
	at, open := &s.state.Place, s.state.Ended == "" && !s.busy()
	waits := s.state.Stalled || at.Phase == phaseListen || at.Phase == phaseNew
	return probe.Status{
		Moving: open && !waits, Listening: open && waits && len(s.state.Running) == 0, Asking: s.state.Asking != nil,
		Marked:   s.state.MarkDue || at.Phase == phaseEnter && s.node.Action != nil,
		Deferred: at.Visit.Deferred, Nested: len(at.Origins) > 1 && at.Origins[0].Global == "",
	}
}

func (p prober) Next(s *Session, exact bool, in Input, scope condition.Scope) (next []*Session, events []Event, sure bool) {
	origins := s.state.Place.Origins
	moved, events := s.move(in, scope, origins)
	if !p.Status(s).Nested || len(moved.state.Place.Origins) > 1 || globalAround(moved.node) == nil {
		return []*Session{moved.forget(exact)}, events, true
	}
	first, top := origins[0].From, origins[1].Global
	for _, from := range s.flow.Nodes {
		for _, below := range []*graph.Node{from, from.Parent} {
			if below == nil || below.Global == nil {
				continue
			}
			last := origin{top, from.ID}
			for _, guess := range [][]origin{{last}, {{below.ID, first}, last}, {{"", first}, {below.ID, below.ID}, last}} {
				moved, _ := s.move(in, scope, guess)
				next = append(next, moved.forget(exact))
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

func (s *Session) move(in Input, scope condition.Scope, origins []origin) (*Session, []Event) {
	s = s.Clone()
	s.state.Vars.Bind(&s.flow.Declared, scope)
	s.state.Place.Origins = origins
	switch in.Kind {
	case InputStart:
		s.start()
	case InputUser:
		s.hear(roleUser, in.Text, false)
	case InputSilence:
		s.wait(in.Duration)
	case InputModel:
		s.answer(in.Reply, in.Failure)
		s.state.MarkDue = true // any answer may come with words
	case InputTool:
		s.receive(in.ID, in.Result)
	default:
		s.state.MarkDue = false
		s.tick()
	}
	events := s.out.Events
	s.out = Output{}
	return s, events
}

// forget drops what does not steer the walk, and the counters that only ever
// stop it. A field that is not named here is kept, which costs time but no proof.
func (s *Session) forget(exact bool) *Session {
	const maxBackground = 4
	kept, at := &s.state, &s.state.Place
	kept.History = nil
	kept.Vars = variables.Vars{}
	kept.ToolError = ""
	kept.Quiet = quiet{}

	kept.Marks = nil
	kept.Undo = nil
	kept.SpeechFrom = 0

	at.Returns = nil
	at.Trail = nil
	at.Visit.Rounds = 0
	if at.Previous != "" {
		at.Previous = s.flow.Start.To
	}
	if len(kept.Running) > maxBackground {
		kept.Running = slices.Delete(kept.Running, 0, 1)
	}
	for i := range kept.Running {
		kept.Running[i].ID = i + 1
	}
	kept.LastID = maxBackground + 1
	if kept.Asking != nil {
		asking := *kept.Asking
		asking.ID, kept.Asking = kept.LastID, &asking
	}
	for len(at.Origins) > 0 && at.Origins[0].Global != "" && len(s.flow.ByID[at.Origins[0].Global].Global.Back) == 0 {
		at.Origins = at.Origins[1:]
	}
	if !exact {
		// Of nested global nodes, only the last and the node that all began at are kept.
		at.Cooling = nil
		if len(at.Origins) > 1 {
			top := at.Origins[len(at.Origins)-1].Global
			at.Origins = []origin{{"", at.Origins[0].From}, {top, top}}
		}
	}
	s.bind(s.flow)
	return s
}
