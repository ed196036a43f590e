package interpreter

import (
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/nodes"
)

const (
	// maxReturns is how often a call may come round to one node between two turns.
	maxReturns = 10
	maxOrigins = 16
)

func (s *Session) start() {
	info := s.flow.Start.EdgeInfo
	info.To = s.node.ID
	s.emitEntered(&info)
	s.moveTo(s.node)
	s.assignOnEntry()
	s.state.Place.Phase, s.state.MarkDue = phaseEnter, true
	if s.flow.UserStarts {
		s.state.Place.Phase = phaseListen
		s.state.Place.Visit.Deferred = true
	}
}

// advance runs until the session must wait. Each phase either moves on or
// leaves something to wait for.
func (s *Session) advance() {
	for s.state.Ended == "" && !s.state.Held && !s.state.Stalled && !s.busy() {
		if phase := s.state.Place.Phase; phase == phaseListen && !s.state.Machine || phase == phaseNew {
			return
		}
		if s.state.MarkDue {
			s.state.Marks = append(s.state.Marks, mark{s.state.LastID + 1, s.state.Place, s.state.ToolError})
			s.state.MarkDue = false
		}
		s.tick()
	}
}

// tick does the work of one phase.
func (s *Session) tick() {
	switch phase := s.state.Place.Phase; {
	case s.state.Machine && (s.node.Talks() || phase == phaseListen):
		s.leaveForMachine()
	case phase == phaseEnter:
		s.enter()
	case phase == phaseTurn:
		s.takeTurn()
	default:
		s.decide()
	}
}

// busy reports whether the session waits for the model or for a tool.
func (s *Session) busy() bool {
	return s.state.Asking != nil || len(s.state.Running) > 0 && s.blocked()
}

func (s *Session) enter() {
	node, p := s.node, &s.state.Place
	switch {
	case s.flow.Greeting != nil && p.Previous == "" && !p.Visit.Spoke && !p.Visit.Heard:
		s.say(s.flow.Greeting.Render(s.state.Vars.Shown))
		p.Visit.Spoke = true
		if node.Talks() {
			s.finishSpeaking()
		}
	case node.Inward != nil:
		s.take(node.Inward)
	case node.Action != nil:
		s.act()
	case node.Talks() && node.Instruction.Static:
		s.sayInstruction()
	case node.Is(catalog.Listens) && s.state.LastUser == "":
		s.listen()
	default:
		p.Phase = phaseDecide
	}
}

func (s *Session) takeTurn() {
	node, p := s.node, &s.state.Place
	deferred := p.Visit.Deferred
	// A line that must be heard is said again, unless the turn leads elsewhere.
	p.Visit = visit{Heard: true, Spoke: p.Visit.Spoke && !s.waitsUntilHeard(), Failed: p.Visit.Failed && !node.Talks()}
	switch {
	case deferred && (!node.Talks() || node.Next != nil):
		p.Phase = phaseEnter
	case node.Always != nil && !s.skipsTurn():
		s.take(node.Always)
	default:
		p.Phase, p.GlobalsOpen = phaseDecide, true
	}
}

// decide takes the edges in Retell's order: fixed ones and equations, then one
// choice by the model, then else.
func (s *Session) decide() {
	if edge := s.edgeWithoutModel(); edge != nil {
		s.take(edge)
		return
	}
	node, visit := s.node, &s.state.Place.Visit
	if visit.Mute {
		s.listen()
		return
	}
	if s.requestListings(node.Tools...) {
		return
	}
	unsaid := node.Talks() && node.Instruction.Static && !visit.Spoke
	switch {
	case node.Talks() && !unsaid && s.elseEdge() == nil:
		if !s.requestKnowledge() {
			s.ask(question{Purpose: nodes.PurposeReply})
		}
	case len(s.offers()) > 0:
		s.ask(question{Purpose: nodes.PurposeChoose})
	default:
		s.stay()
	}
}

// mayLeave keeps a call from running past a question: a talking node's edges
// count only once the caller has answered, or if it has only used tools.
func (s *Session) mayLeave() bool {
	visit := &s.state.Place.Visit
	return !s.node.Talks() || !s.skipsTurn() && (visit.Heard || visit.Used && !visit.Spoke)
}

// skipsTurn reports whether the node goes on as soon as it has spoken or acted.
func (s *Session) skipsTurn() bool { return s.node.Next != nil && !s.waitsUntilHeard() }

// edgeWithoutModel returns the edge to take without asking the model, if there is one.
func (s *Session) edgeWithoutModel() *graph.Edge {
	node, visit := s.node, &s.state.Place.Visit
	switch {
	case visit.Failed && node.OnError != nil:
		return node.OnError
	case visit.Used && !visit.Failed && node.OnSuccess != nil:
		return node.OnSuccess
	case s.skipsTurn() && (!node.Talks() || visit.Spoke || visit.Mute):
		return node.Next
	case !s.mayLeave():
		return nil
	}
	for _, edges := range [...][]*graph.Edge{node.Edges, s.backEdges()} {
		for _, edge := range edges {
			if edge.Test != nil && edge.Test.Holds(&s.state.Vars) {
				return edge
			}
		}
	}
	return nil
}

// elseEdge returns the else edge if it applies: on a talking node, only to a turn.
func (s *Session) elseEdge() *graph.Edge {
	if s.mayLeave() && (!s.node.Talks() || s.state.Place.Visit.Heard) {
		return s.node.Else
	}
	return nil
}

// stay is what follows when no condition held.
func (s *Session) stay() {
	switch node := s.node; {
	case s.elseEdge() != nil:
		s.take(node.Else)
	case node.Talks() && node.Instruction.Static && !s.state.Place.Visit.Spoke:
		s.sayInstruction()
	default:
		s.listen()
	}
}

func (s *Session) listen() {
	s.state.Place.Phase = phaseListen
	s.state.Place.GlobalsOpen = false
}

func (s *Session) sayInstruction() {
	s.say(s.node.Instruction.Text.Render(s.state.Vars.Shown))
	s.finishSpeaking()
}

func (s *Session) finishSpeaking() {
	s.state.Place.Visit.Spoke = true
	s.listen()
	if s.skipsTurn() {
		s.state.Place.Phase = phaseDecide
	}
}

func (s *Session) say(text string) { s.speak(s.nextID(), text, false) }

func (s *Session) speak(id int, text string, fromModel bool) {
	if strings.TrimSpace(text) == "" {
		return
	}
	text = s.recordSpeech(id, text)
	s.require(Effect{Kind: EffectSay, ID: id, Text: text, FromModel: fromModel, Speech: (*Speech)(s.node.Speech)})
}

func (s *Session) recordSpeech(id int, text string) string {
	text = s.state.Vars.Redact(text)
	s.remember(message{ID: id, Agent: text})
	s.emit(Event{Kind: EventAgent, ID: id, Text: text})
	s.state.MarkDue, s.state.Quiet.SinceSound = true, 0
	return text
}

// backEdges returns the node's go-back conditions, if there is a place to go back to.
func (s *Session) backEdges() []*graph.Edge {
	if origins := s.state.Place.Origins; s.node.Global != nil && len(origins) > 0 && origins[len(origins)-1].Global == s.node.ID {
		return s.node.Global.Back
	}
	return nil
}

// openGlobals returns the ways into the global nodes that may be triggered now.
func (s *Session) openGlobals() (jumps []*graph.Edge) {
	if !s.state.Place.GlobalsOpen {
		return nil
	}
	for _, global := range s.flow.Globals {
		visible := global.Parent == nil || global.Parent == s.node.Parent
		cooling := slices.ContainsFunc(s.state.Place.Cooling, func(c cooling) bool { return c.Node == global.ID })
		drawn := global.Global.Flex && s.hasPromptEdgeTo(global)
		if visible && !cooling && !drawn && global != s.node && global != s.node.Parent {
			jumps = append(jumps, global.Global.Jump)
		}
	}
	return jumps
}

func (s *Session) hasPromptEdgeTo(target *graph.Node) bool {
	return slices.ContainsFunc(s.node.Edges, func(edge *graph.Edge) bool { return edge.Test == nil && edge.Target == target })
}

// take moves the call along an edge.
func (s *Session) take(edge *graph.Edge) {
	p := &s.state.Place
	from := s.node
	to := edge.Target
	info := &edge.EdgeInfo
	if edge.Kind == graph.EdgeBack {
		to = s.flow.ByID[p.Origins[len(p.Origins)-1].From]
	}
	if condition := s.state.Vars.Redact(info.Condition); info.From == "" || info.To == "" || condition != info.Condition {
		own := edge.EdgeInfo
		own.From = from.ID
		own.To = to.ID
		own.Condition = condition
		info = &own
	}
	if s.loops(from, to) {
		return
	}
	if len(s.flow.Globals) > 0 {
		p.trackGlobals(edge.Kind, from, to)
	}
	p.Node = to.ID
	p.Previous = from.ID
	p.Phase = phaseEnter
	p.GlobalsOpen = false
	p.Visit = visit{}
	s.moveTo(to)
	s.emitEntered(info)
	if graph.Enters(edge.Kind) {
		s.assignOnEntry()
		return
	}
	// The node has done its work: it only replies, or tries its edges again.
	p.Phase, p.Visit.Spoke = phaseDecide, !s.waitsUntilHeard()
}

// trackGlobals keeps the way back from global nodes, and their cool-downs.
func (p *place) trackGlobals(kind string, from, to *graph.Node) {
	var still []cooling
	for _, c := range p.Cooling {
		if c.Left > 1 {
			still = append(still, cooling{c.Node, c.Left - 1})
		}
	}
	p.Cooling = still
	switch kind {
	case graph.EdgeGlobal:
		kept := p.Origins[max(0, len(p.Origins)+1-maxOrigins):]
		p.Origins = append(slices.Clip(kept), origin{to.ID, from.ID})
		if to.Global.CoolDown > 0 {
			p.Cooling = append(p.Cooling, cooling{to.ID, to.Global.CoolDown})
		}
	case graph.EdgeBack:
		p.Origins = p.Origins[:len(p.Origins)-1]
	default: // leaving a global node by an edge of its own gives up the way back
		for n := len(p.Origins); n > 0; n-- {
			if global := p.Origins[n-1].Global; global == to.ID || to.Parent != nil && global == to.Parent.ID {
				break
			}
			p.Origins = p.Origins[:n-1]
		}
	}
}

// loops ends a call that keeps coming round without a turn, and names the
// cycle. Every cycle has an edge that leads to an earlier rank, so only those
// are counted, and a chain of any length is free.
func (s *Session) loops(from, to *graph.Node) bool {
	p := &s.state.Place
	returns := 0
	if to.Rank <= from.Rank {
		p.Returns = append(slices.Clip(p.Returns), to.ID)
		for _, id := range p.Returns {
			if id == to.ID {
				returns++
			}
		}
	}
	if returns < maxReturns-1 && p.Trail == nil {
		return false
	}
	p.Trail = append(slices.Clip(p.Trail), to.ID)
	if returns < maxReturns {
		return false
	}
	start := len(p.Trail) - 2
	for start > 0 && p.Trail[start] != to.ID {
		start--
	}
	s.problem("the flow loops without waiting for the caller: %s", strings.Join(p.Trail[max(start, 0):], " -> "))
	s.end(nodes.EndedByLoop, true)
	return true
}

// end closes the call; byAgent asks the host to hang up.
func (s *Session) end(reason string, byAgent bool) {
	s.cancelQuestion()
	s.state.Ended = reason
	s.emit(Event{Kind: EventEnded, Text: reason})
	if byAgent {
		s.require(Effect{Kind: EffectHangUp, Text: reason})
	}
}
