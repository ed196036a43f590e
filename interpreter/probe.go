package interpreter

import (
	"slices"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/probe"
	"github.com/callflow/callflow/internal/core/variables"
)

func init() {
	probe.New = func(g *graph.Graph, exact bool) any { return &prober{flow: g, exact: exact} }
}

// A prober carries out the moves of the search, which need a session's insides.
// It never changes a session that it is given.
type prober struct {
	flow  *graph.Graph
	exact bool
	// offers are those of the session that was last answered: the search tries each in turn.
	answered *Session
	offers   []offer
}

func (p *prober) Start() *Session {
	s := &Session{state: state{Place: place{Node: p.flow.Start.To, Phase: phaseNew}}}
	if !slices.ContainsFunc(p.flow.Nodes, func(node *graph.Node) bool { return node.Is(catalog.Listens) }) {
		s.state.LastUser = probe.Words // no other node asks whether the caller has spoken
	}
	s.bind(p.flow)
	return s
}

func (*prober) Status(s *Session) probe.Status {
	at, open := &s.state.Place, s.state.Ended == "" && !s.busy()
	waits := s.state.Stalled || at.Phase == phaseListen && !s.state.Machine || at.Phase == phaseNew
	return probe.Status{
		Moving:     open && !waits,
		Listening:  open && waits && len(s.state.Running) == 0,
		Asking:     s.state.Asking != nil,
		Marked:     s.state.MarkDue || at.Phase == phaseEnter && s.node.Action != nil,
		Deferred:   at.Visit.Deferred,
		Background: slices.ContainsFunc(s.state.Running, s.inBackground),
		Depth:      len(at.Origins),
	}
}

func (p *prober) Next(from *Session, in Input, scope condition.Scope) (*Session, []Event) {
	s := from.Clone()
	s.state.Vars.Bind(&s.flow.Declared, scope)
	switch in.Kind {
	case InputStart:
		s.start()
	case InputUser:
		s.hear(roleUser, in.Text, false)
	case InputKeypad:
		s.hear(roleKeypad, in.Text, false)
	case InputVoicemail:
		s.meetMachine()
	case InputSilence:
		s.wait(in.Duration)
	case InputModel:
		if p.answered != from {
			p.answered = from
			p.offers = from.offersFor(from.state.Asking.Purpose)
		}
		s.answerFrom(p.offers, in.Reply, in.Failure)
		s.state.MarkDue = true // any answer may come with words
	case InputTool:
		s.receive(in.ID, in.Result)
	default:
		s.state.MarkDue = false
		s.tick()
	}
	events := s.out.Events
	s.out = Output{}
	return s.forget(p.exact), events
}

func (p *prober) Relocate(from *Session, node string, globals ...string) *Session {
	s := from.Clone()
	s.state.Place.Node = node
	s.state.Place.Origins = nil
	for _, global := range globals {
		s.state.Place.Origins = append(s.state.Place.Origins, origin{Global: global})
	}
	return s.forget(p.exact)
}

func (p *prober) WithoutBackground(from *Session) *Session {
	s := from.Clone()
	s.state.Running = slices.DeleteFunc(s.state.Running, s.inBackground)
	return s.forget(p.exact)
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

	kept.AwaitsSecret = false
	kept.Marks = nil
	kept.Undo = nil
	kept.SpeechFrom = 0

	at.Returns = nil
	at.Trail = nil
	at.Visit.Rounds = 0
	if at.Visit.Correction != "" {
		at.Visit.Correction = probe.Words
	}
	if len(kept.Running) == 0 && (kept.Asking != nil || at.Phase == phaseListen) {
		kept.MarkDue = false // whatever comes next sets it
	}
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
		at.Cooling = nil
		at.Origins = lastGlobal(at.Origins)
	}
	s.bind(s.flow)
	return s
}

// lastGlobal keeps which global node the call is in, and whether it came from
// another. The way back leads to that node itself.
func lastGlobal(origins []origin) []origin {
	if len(origins) == 0 {
		return nil
	}
	last := origins[len(origins)-1].Global
	if len(origins) == 1 {
		return []origin{{last, last}}
	}
	return []origin{{}, {last, last}}
}
