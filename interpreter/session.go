// Package interpreter walks a flow.
//
// A [Session] is the core, and does no I/O: it reads no clock, starts no
// goroutine and opens no socket. [Session.Step] takes one input, and returns
// what happened and what must be done. Live calls, simulations, servers and
// replays are all drivers round that one step.
package interpreter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/spell"
	"github.com/callflow/callflow/nodes"
)

// Errors of [Session.Step]. After any error the session is as it was.
var (
	ErrEnded = errors.New("the call has ended")
	// ErrNotPending is for an answer that nothing waits for, such as a second
	// result or the reply to a cancelled request.
	ErrNotPending = errors.New("nothing is waiting for this answer")
)

// Options describe one call.
type Options struct {
	// Variables beat the flow's defaults.
	Variables map[string]string
	// Secrets names variables that are secret although their names do not say so.
	Secrets []string
	CallID  string
	// Metadata is any JSON, which custom functions and code receive.
	Metadata json.RawMessage
	// StartNode starts the call elsewhere than the flow does.
	StartNode string
	// Chat is a written conversation: it has no limit on its duration or silence.
	Chat bool
	// Retrieve has a node's knowledge bases searched before each reply, by a tool call
	// with Retrieval set. Without it, the model is offered the search as a tool.
	Retrieve bool

	carried *carried
}

// A Session is the state of one call. It is not safe for concurrent use.
type Session struct {
	state state
	flow  *graph.Graph
	node  *graph.Node
	out   Output
	// recorded is the caller's last words or keys, as a record may have them.
	recorded string
}

// NewSession returns a call that waits for [InputStart].
func NewSession(f *flow.Flow, options Options) (*Session, error) {
	g := graph.Of(f)
	start := cmp.Or(options.StartNode, g.Start.To)
	if g.ByID[start] == nil {
		return nil, fmt.Errorf("the flow has no node %q%s", start, spell.Hint(start, slices.Sorted(maps.Keys(g.ByID))))
	}
	if len(options.Metadata) > 0 && !json.Valid(options.Metadata) {
		return nil, errors.New("the call's metadata is not valid JSON")
	}
	s := &Session{state: state{
		Version: formatVersion, CallID: options.CallID, Chat: options.Chat, Retrieve: options.Retrieve, Metadata: slices.Clone(options.Metadata),
		Place: place{Node: start, Phase: phaseNew},
	}}
	s.state.Vars.Host = maps.Clone(options.Variables)
	s.state.Vars.Marked = slices.Clone(options.Secrets)
	if from := options.carried; from != nil {
		s.state.Earlier = from.earlier
		s.state.Vars.Collected = maps.Clone(from.collected)
		s.state.Vars.Retired = from.retired
	}
	s.bind(g)
	return s, nil
}

func (s *Session) bind(g *graph.Graph) {
	s.flow, s.node = g, g.ByID[s.state.Place.Node]
	s.state.Vars.Bind(&g.Declared, (*systemScope)(s))
}

// Step takes one input, and runs until the call needs something from outside.
func (s *Session) Step(in Input) (Output, error) {
	if err := s.admit(&in); err != nil {
		return Output{}, err
	}
	if !in.At.IsZero() {
		s.state.Now = max(s.state.Now, in.At.UnixMilli())
		s.state.Started = cmp.Or(s.state.Started, s.state.Now)
	}
	if s.ignores(in) {
		s.recorded = ""
		return Output{}, nil
	}
	s.takeBack(in)
	text := validText(in.Text)
	switch in.Kind {
	case InputStart:
		s.start()
	case InputUser:
		s.hearWords(text, in.Replace)
	case InputKeypad:
		s.press(text, in.Complete)
	case InputSilence:
		s.wait(in.Duration)
	case InputSpeaking:
		s.state.Held = true
	case InputInterrupted:
		s.interrupt(in)
	case InputVoicemail:
		s.meetMachine()
	case InputModel:
		s.answer(in.Reply, in.Failure)
	case InputTool:
		s.receive(in.ID, in.Result)
	case InputVariables:
		s.override(in.Variables)
	case InputOffer:
		s.state.Offered = slices.Clone(in.Tools)
		for i, tool := range in.Tools {
			s.state.Offered[i].Parameters = slices.Clone(tool.Parameters)
		}
	case InputHangUp:
		s.hangUp(cmp.Or(text, nodes.EndedByUser))
	}
	s.advance()
	out := s.out
	s.out = Output{}
	return out, nil
}

// admit refuses an input before it can change anything.
func (s *Session) admit(in *Input) error {
	if len(in.Text) > maxTurnBytes {
		return fmt.Errorf("the text has %d bytes; the limit is %d", len(in.Text), maxTurnBytes)
	}
	switch started := s.state.Place.Phase != phaseNew; in.Kind {
	case InputStart:
		if started {
			return errors.New("the call has already started")
		}
	case InputUser, InputKeypad, InputSilence, InputSpeaking, InputInterrupted, InputVoicemail:
		if !started {
			return errors.New("the call has not started")
		}
		if in.Kind == InputInterrupted && (in.ID < 0 || in.ID > s.state.LastID || in.Offset < 0) {
			return fmt.Errorf("the agent has no line %d with an offset %d", in.ID, in.Offset)
		}
	case InputModel:
		if s.state.Asking == nil || s.state.Asking.ID != in.ID {
			return ErrNotPending
		}
	case InputTool:
		if s.runIndex(in.ID) < 0 {
			return ErrNotPending
		}
	case InputOffer:
		if err := checkOffer(in.Tools); err != nil {
			return err
		}
	case InputVariables, InputHangUp:
	default:
		return fmt.Errorf("unknown kind of input %q", in.Kind)
	}
	// A late result still belongs in the transcript, and a goodbye can be cut off.
	if s.state.Ended != "" && in.Kind != InputTool && in.Kind != InputInterrupted && in.Kind != InputHangUp {
		return ErrEnded
	}
	return nil
}

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func (s *Session) nextID() int {
	s.state.LastID++
	return s.state.LastID
}

func (s *Session) emit(event Event) {
	event.Node = cmp.Or(event.Node, s.node.ID)
	*s.newEvent() = event
}

// emitEntered is emit for the commonest event, without copying a whole one.
func (s *Session) emitEntered(info *graph.EdgeInfo) {
	event := s.newEvent()
	event.Kind = EventEntered
	event.ID = s.nextID()
	event.Node = s.node.ID
	event.Edge = (*Edge)(info)
}

func (s *Session) newEvent() *Event {
	count := len(s.out.Events)
	if count == cap(s.out.Events) {
		// A plain turn has three: words, edge, reply. A longer walk grows in few leaps.
		s.out.Events = append(make([]Event, 0, max(3, 6*count)), s.out.Events...)
	}
	s.out.Events = s.out.Events[:count+1]
	return &s.out.Events[count]
}

func (s *Session) require(effect Effect) { s.out.Effects = append(s.out.Effects, effect) }

func (s *Session) problem(format string, args ...any) {
	s.emit(Event{Kind: EventProblem, Text: s.state.Vars.Redact(validText(fmt.Sprintf(format, args...)))})
}

// Node returns the id of the node that the call is at.
func (s *Session) Node() string { return s.node.ID }

// Ended returns why the call ended, or "" while it goes on.
func (s *Session) Ended() string { return s.state.Ended }

// Variables returns every variable but the system's, with secrets masked.
func (s *Session) Variables() map[string]string {
	shown := map[string]string{}
	for _, name := range s.state.Vars.Names() {
		shown[name], _ = s.state.Vars.Shown(name)
	}
	return shown
}

// Variable returns the real value of any variable, a secret too. It also reads paths and filters, as a template does.
func (s *Session) Variable(name string) (value string, set bool) { return s.state.Vars.Lookup(name) }

// Redact masks the call's secrets in text that the host wants to log.
func (s *Session) Redact(text string) string { return s.state.Vars.Redact(text) }

// Servers returns the flow's MCP servers whose addresses can be formed now.
func (s *Session) Servers() []nodes.Endpoint {
	var endpoints []nodes.Endpoint
	for _, server := range s.flow.Servers {
		if endpoint, err := behaviour.EndpointOf(server, &s.state.Vars); err == nil {
			endpoints = append(endpoints, *endpoint)
		}
	}
	return endpoints
}

// Pending returns the model request and the tool calls that have no answer yet,
// for a host that has restored the session. Such a tool may have run already.
func (s *Session) Pending() []Effect {
	var pending []Effect
	for _, running := range s.state.Running {
		pending = append(pending, s.callEffect(running))
	}
	if s.state.Asking != nil {
		pending = append(pending, s.askEffect())
	}
	return pending
}
