package interpreter

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/nodes"
)

const maxCallsAtOnce = 32

// answer takes in the model's reply, trusting none of it.
func (s *Session) answer(reply nodes.ModelReply, failure string) {
	s.answerFrom(s.offersFor(s.state.Asking.Purpose), reply, failure)
}

func (s *Session) answerFrom(offers []offer, reply nodes.ModelReply, failure string) {
	asked := s.state.Asking
	s.state.Asking = nil
	text, stopped := template.BeforeStop(strings.TrimSpace(validText(reply.Text)))
	spoke := asked.Purpose.Speaks() && text != ""
	silent := asked.Purpose.Speaks() && stopped
	if silent {
		failure = "" // the reply was over before that
	}
	if spoke {
		s.speak(asked.ID, text, true)
	}
	if failure != "" {
		s.problem("the model failed: %s", failure)
	}
	switch purpose := asked.Purpose; {
	case purpose == nodes.PurposeRemind:
	case purpose == nodes.PurposeAnnounce:
		s.afterAnnouncement(asked)
	case s.state.Held && !spoke:
		s.supersede() // the caller is adding to the turn that this answers
	case failure != "":
		s.apologise(purpose)
	case purpose == nodes.PurposeExtract || purpose == nodes.PurposeArguments:
		s.fillIn(offers[0], reply)
	case len(reply.Calls) > 0 && s.state.Place.Visit.Rounds < maxRounds:
		s.state.Place.Visit.Correction = ""
		s.state.Place.Visit.Spoke = s.state.Place.Visit.Spoke || spoke && !s.skipsTurn()
		s.follow(offers, reply, spoke)
	case spoke || silent:
		s.state.Place.Visit.Correction = ""
		s.finishSpeaking()
	case purpose == nodes.PurposeChoose:
		if !s.correct("You called no function.") {
			s.stay()
		}
	case !s.correct("Your last answer had no words. Reply to the caller."):
		s.problem("the model gave no words to say")
		s.apologise(purpose)
	}
}

// correct has the model asked once more, and reports false if it has been already.
func (s *Session) correct(correction string) bool {
	visit := &s.state.Place.Visit
	if visit.Correction != "" {
		visit.Correction = ""
		return false
	}
	visit.Correction = correction
	return true
}

// apologise tells the caller that the model is of no help. The next turn tries again.
func (s *Session) apologise(purpose nodes.Purpose) {
	s.say(s.flow.ModelErrorLine.Render(s.state.Vars.Shown))
	s.state.Place.Visit.Correction = ""
	s.state.Place.Visit.Rounds = 0
	if purpose == nodes.PurposeReply && s.state.Place.Visit.Heard {
		s.listen()
	} else {
		s.state.Stalled = true
	}
}

// fillIn gives the node's own tool what the model wrote for it.
func (s *Session) fillIn(own offer, reply nodes.ModelReply) {
	var arguments *document.Node
	err := errors.New("the function was not called")
	if index := slices.IndexFunc(reply.Calls, func(call nodes.FunctionCall) bool { return call.Name == own.Name }); index >= 0 {
		arguments, err = own.read(reply.Calls[index].Arguments, reply.Unchecked)
	}
	if err != nil && s.correct("Your last answer was refused: "+err.Error()) {
		return
	}
	s.state.Place.Visit.Correction = ""
	switch {
	case own.Kind == nodes.FunctionExtract:
		if err != nil {
			s.problem("nothing was extracted: %v", err)
		}
		s.extract(own.tool, arguments)
		s.state.Place.Phase = phaseDecide
	case err != nil:
		s.refuse(own.tool, arguments, "invalid arguments: "+err.Error())
	case s.state.Place.Visit.Announced:
		s.begin(own.tool, arguments, nil)
	default:
		s.begin(own.tool, arguments, own.tool.Announce)
	}
}

// read parses and checks the arguments that the model wrote for an offer.
func (o offer) read(text string, unchecked bool) (*document.Node, error) {
	arguments, err := document.ParseJSON([]byte(cmp.Or(strings.TrimSpace(validText(text)), "{}")))
	if err == nil && arguments.Kind != document.Map {
		err = errors.New("they are not a JSON object")
	}
	if err != nil {
		return nil, err
	}
	if o.Kind == nodes.FunctionExtract {
		return arguments, nil // each value is checked on its own
	}
	// Of a repeated key, keep only the value that the schema sees.
	last := map[string]*document.Node{}
	for _, field := range arguments.Fields {
		last[field.Key] = field.Value
	}
	arguments = arguments.Filter(func(field document.Field) bool { return last[field.Key] == field.Value })
	if schema.Validate(o.Parameters, arguments, unchecked) != nil {
		// Models write "3" for 3, and null for what they mean to leave out.
		arguments = schema.Fit(o.Parameters, arguments)
		if schema.Validate(o.Parameters, arguments, unchecked) == nil {
			return arguments, nil
		}
		arguments = arguments.Filter(func(field document.Field) bool { return field.Value.Kind != document.Null })
		return arguments, schema.Validate(o.Parameters, arguments, unchecked)
	}
	return arguments, nil
}

// refuse gives an Error: result to a call that must not be made.
func (s *Session) refuse(tool *graph.Tool, arguments *document.Node, why string) {
	_, shown, _ := s.action(tool).Prepare(s.node.ID, arguments)
	s.finish(tool, s.recordCall(tool.Name, shown), nodes.ToolResult{Text: why, IsError: true})
}

// A pick is a call by the model of something that was on offer.
type pick struct {
	offer
	arguments *document.Node
}

// follow carries out the model's calls. Tools start together. An edge, or a tool
// that ends the call, is followed only if no result is still to come: the model
// chose it without knowing the result, and is asked again.
func (s *Session) follow(offers []offer, reply nodes.ModelReply, spoke bool) {
	visit := &s.state.Place.Visit
	visit.Rounds, visit.Failed = visit.Rounds+1, false
	tools, exit, refused := s.sortCalls(offers, reply)
	visit.Mute = len(tools) > 0 && exit == nil && !refused
	for i, picked := range tools {
		line := picked.tool.Announce
		if spoke || i < len(tools)-1 {
			line = nil
		}
		s.begin(picked.tool, picked.arguments, line)
	}
	switch {
	case s.busy() || visit.Failed:
	case exit != nil && exit.edge != nil:
		s.leaveWith(*exit)
	case exit != nil && spoke:
		s.begin(exit.tool, exit.arguments, nil)
	case exit != nil:
		s.begin(exit.tool, exit.arguments, exit.tool.Announce)
	case len(tools) == 0 && !refused:
		s.stay()
	}
}

// sortCalls splits the calls into tools and the first way out. Each one that
// cannot be made gets its Error: result here.
func (s *Session) sortCalls(offers []offer, reply nodes.ModelReply) (tools []pick, exit *pick, refused bool) {
	for _, call := range reply.Calls[:min(len(reply.Calls), maxCallsAtOnce)] {
		index := slices.IndexFunc(offers, func(o offer) bool { return o.Name == call.Name })
		if index < 0 {
			s.refuseChoice(call.Name, "no function of this name is on offer")
			refused = true
			continue
		}
		picked := pick{offer: offers[index]}
		var err error
		if picked.tool != nil || picked.edge != nil && picked.edge.Parameters != nil {
			picked.arguments, err = picked.read(call.Arguments, reply.Unchecked)
		}
		switch {
		case err != nil && picked.tool != nil:
			s.refuse(picked.tool, picked.arguments, "invalid arguments: "+err.Error())
		case err != nil:
			s.refuseChoice(call.Name, "invalid arguments: "+err.Error())
		case picked.Kind == nodes.FunctionNone:
		case picked.edge != nil || picked.tool.EndsCall():
			exit = cmp.Or(exit, &picked)
		case !slices.ContainsFunc(tools, picked.same): // a call made twice would book twice
			tools = append(tools, picked)
		}
		refused = refused || err != nil
	}
	return tools, exit, refused
}

func (p pick) same(other pick) bool {
	return p.Name == other.Name && sameValue(p.arguments, other.arguments)
}

// sameValue ignores the order of keys.
func sameValue(a, b *document.Node) bool {
	byKey := func(x, y document.Field) int { return strings.Compare(x.Key, y.Key) }
	if a.Kind != b.Kind || a.Text != b.Text || !slices.EqualFunc(a.Items, b.Items, sameValue) {
		return false
	}
	first := slices.SortedFunc(slices.Values(a.Fields), byKey)
	second := slices.SortedFunc(slices.Values(b.Fields), byKey)
	return slices.EqualFunc(first, second, func(x, y document.Field) bool { return x.Key == y.Key && sameValue(x.Value, y.Value) })
}

// refuseChoice tells the model that a call was wrong. No tool failed, so the
// flow's variables and on_error edge do not hear of it.
func (s *Session) refuseChoice(name, why string) {
	name = functionName(s.state.Vars.Redact(name))
	content := s.state.Vars.Redact("Error: " + why)
	id := s.recordCall(name, "{}")
	s.closeExchange(id, content)
	s.emit(Event{Kind: EventToolError, ID: id, Name: name, Text: content})
}

// leaveWith takes an edge, and stores the parameters that it declares.
func (s *Session) leaveWith(exit pick) {
	if exit.edge.Parameters != nil {
		declared := exit.edge.Parameters.Root.Get("properties")
		s.collect(exit.arguments.Filter(func(field document.Field) bool {
			return declared.Get(field.Key) != nil && field.Value.Kind != document.Null
		}).Fields)
	}
	s.take(exit.edge)
}
