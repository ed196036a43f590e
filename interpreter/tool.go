package interpreter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/nodes"
)

const maxOfferedTools = 500

func checkOffer(tools []OfferedTool) error {
	if len(tools) > maxOfferedTools {
		return fmt.Errorf("%d tools are offered; the limit is %d", len(tools), maxOfferedTools)
	}
	for _, tool := range tools {
		if tool.Name == "" || tool.Kind != nodes.ToolHost && tool.Kind != nodes.ToolClient {
			return fmt.Errorf("offered tool %q needs a name and the kind host or client", tool.Name)
		}
		if len(tool.Parameters) > 0 && !json.Valid(tool.Parameters) {
			return fmt.Errorf("the parameters of offered tool %q are not JSON", tool.Name)
		}
	}
	return nil
}

func (s *Session) action(tool *graph.Tool) behaviour.Action {
	return behaviour.Action{Tool: tool, Vars: &s.state.Vars, Conversation: s.conversation}
}

// act runs the node's own tool, asking the model first for what the author left open.
func (s *Session) act() {
	tool := s.node.Action
	if s.requestListings(tool) {
		return
	}
	switch listed := s.state.Listed[tool.Key]; {
	case listed.Failure != "":
		delete(s.state.Listed, tool.Key) // the next entry tries the server again
		s.finish(tool, s.recordCall(tool.Name, "{}"), nodes.ToolResult{Failure: listed.Failure})
	case tool.Kind() == nodes.ToolExtract && tool.Announce != nil && !s.state.Place.Visit.Announced:
		s.state.Place.Visit.Announced = true
		if tool.Announce.Static {
			s.say(tool.Announce.Text.Render(s.state.Vars.Shown))
		} else {
			s.ask(question{Purpose: nodes.PurposeAnnounce, Tool: tool.Name})
		}
	case tool.Kind() == nodes.ToolExtract:
		s.ask(question{Purpose: nodes.PurposeExtract})
	case s.schemaOf(tool) != nil && s.fillerIsDue(tool):
		s.state.Place.Visit.Announced = true
		s.sayAside(s.nextID(), tool.Announce.Text, asideFiller)
	case s.schemaOf(tool) != nil:
		s.ask(question{Purpose: nodes.PurposeArguments})
	default:
		s.begin(tool, nil, tool.Announce)
	}
}

// fillerIsDue reports whether a fixed line is yet to be said, which need not wait for the arguments.
func (s *Session) fillerIsDue(tool *graph.Tool) bool {
	fixed := tool.Announce != nil && tool.Announce.Static && !tool.EndsCall()
	return fixed && !s.state.Place.Visit.Announced && !s.flow.LateFillers
}

// begin starts a tool with its line. A line that ends the call is finished
// first; any other goes out together with the tool.
func (s *Session) begin(tool *graph.Tool, arguments *document.Node, line *graph.Line) {
	switch {
	case line == nil || tool.Missing != "":
		s.launch(tool, arguments)
	case line.Static:
		s.say(line.Text.Render(s.state.Vars.Shown))
		s.launch(tool, arguments)
	case tool.EndsCall():
		s.ask(question{Purpose: nodes.PurposeAnnounce, Tool: tool.Name, Arguments: cmp.Or(arguments, document.Object()).JSON()})
	default:
		if s.launch(tool, arguments) {
			s.ask(question{Purpose: nodes.PurposeAnnounce, Tool: tool.Name})
		}
	}
}

func (s *Session) afterAnnouncement(asked *question) {
	if asked.Voicemail {
		s.end(nodes.EndedByVoicemail, true)
	} else if arguments, err := document.ParseJSON(asked.Arguments); err == nil {
		s.launch(s.node.Tool(asked.Tool), arguments)
	}
}

// launch reports whether the tool is now running outside the session.
func (s *Session) launch(tool *graph.Tool, arguments *document.Node) bool {
	own := tool == s.node.Action
	s.state.Place.Phase = phaseDecide
	s.state.Place.GlobalsOpen = false
	switch {
	case own && s.node.Outward != nil:
		s.take(s.node.Outward)
		return false
	case own && tool.Kind() == nodes.ToolEndCall:
		s.end(tool.Type.Ends, true)
		return false
	}
	if tool.Kind() == nodes.ToolExtract {
		s.extract(tool, arguments) // first, so that a new secret is masked in the call's own line
	}
	call, shown, err := s.action(tool).Prepare(s.node.ID, arguments)
	id := s.recordCall(tool.Name, shown)
	switch {
	case err != nil:
		s.finish(tool, id, nodes.ToolResult{Text: err.Error(), IsError: true})
	case tool.Type.InSession:
		s.finish(tool, id, nodes.ToolResult{Text: "ok"})
	default:
		s.noteStart(id, tool)
		s.dispatch(id, call)
		if tool.InBackground() { // its edges are tried before this result is in
			s.report(s.action(tool).Forget())
		}
		return true
	}
	return false
}

func (s *Session) recordCall(name, arguments string) int {
	id := s.nextID()
	s.remember(message{ID: id, Tool: &exchange{Name: name, Arguments: arguments}})
	s.emit(Event{Kind: EventToolCall, ID: id, Name: name, Text: arguments})
	return id
}

func (s *Session) dispatch(id int, call *nodes.ToolCall) {
	s.state.Running = append(s.state.Running, run{ID: id, Call: call})
	s.require(s.callEffect(run{ID: id, Call: call}))
}

// callEffect gives the host a copy of the call, which it may change.
func (s *Session) callEffect(running run) Effect {
	call := copyCall(running.Call)
	call.CallID, call.ID = s.state.CallID, running.ID
	call.Secrets = slices.Clone(s.state.Vars.Secrets())
	return Effect{Kind: EffectCallTool, ID: running.ID, Call: call}
}

func (s *Session) runIndex(id int) int {
	return slices.IndexFunc(s.state.Running, func(running run) bool { return running.ID == id })
}

// blocked reports whether a running tool must finish before the call goes on.
func (s *Session) blocked() bool {
	return slices.ContainsFunc(s.state.Running, func(running run) bool { return !running.isRetry() && !s.inBackground(running) })
}

func (s *Session) inBackground(running run) bool {
	action := s.flow.ByID[running.Call.Node].Action
	return !running.Call.Describe && action != nil && action.InBackground()
}

func (s *Session) receive(id int, result nodes.ToolResult) {
	index := s.runIndex(id)
	call, overtaken := s.state.Running[index].Call, s.state.Running[index].Overtaken
	s.state.Running = slices.Delete(s.state.Running, index, index+1)
	node := s.flow.ByID[call.Node]
	tool := node.Tool(call.Name)
	if call.Describe {
		s.list(tool, result)
		return
	}
	if call.Retrieval {
		s.receiveKnowledge(call, result)
		return
	}
	if call.Kind.OnLine() && result.Text == "" && result.Failure == "" && !result.IsError {
		result.Text = "ok"
	}
	// Of several calls of one tool, the last sets the variables, in whatever order the results come.
	for i, earlier := range s.state.Running[:index] {
		s.state.Running[i].Overtaken = earlier.Overtaken || earlier.Call.Node == call.Node && earlier.Call.Name == call.Name
	}
	failed, changed := s.recordResult(node, tool, id, result, overtaken)
	// A rollback must not put older values over this result's.
	s.state.Undo = slices.DeleteFunc(s.state.Undo, func(u undo) bool { return slices.Contains(changed, u.Name) })
	for i := range s.state.Marks {
		s.state.Marks[i].ToolError = s.state.ToolError
	}
	if !tool.InBackground() && s.state.Ended == "" {
		s.proceed(tool, failed)
	}
}

// finish gives its result to a call that never left the session.
func (s *Session) finish(tool *graph.Tool, id int, result nodes.ToolResult) {
	for _, name := range s.action(tool).Outputs() {
		s.keepForUndo(name)
	}
	failed, _ := s.recordResult(s.node, tool, id, result, false)
	s.proceed(tool, failed)
}

func (s *Session) recordResult(node *graph.Node, tool *graph.Tool, id int, result nodes.ToolResult, overtaken bool) (failed bool, changed []string) {
	content, failed, changed := s.action(tool).Finish(result, overtaken)
	s.closeExchange(id, content)
	kind := EventToolResult
	s.state.ToolError = ""
	if failed {
		kind, s.state.ToolError = EventToolError, content
	}
	s.emit(Event{Kind: kind, ID: id, Node: node.ID, Name: tool.Name, Text: content})
	s.report(changed)
	return failed, changed
}

// closeExchange replaces the exchange, which clones of the session share.
func (s *Session) closeExchange(id int, result string) {
	for i, m := range slices.Backward(s.state.History) {
		if m.ID == id && m.Tool != nil {
			s.state.History[i].Tool = &exchange{Name: m.Tool.Name, Arguments: m.Tool.Arguments, Result: result, Done: true}
			s.makeRoomFor(s.state.History[i])
			return
		}
	}
}

// proceed lets a result that the call was waiting for steer it.
func (s *Session) proceed(tool *graph.Tool, failed bool) {
	if reason := tool.Type.Ends; reason != "" && !failed {
		s.end(reason, tool.Kind() == nodes.ToolEndCall)
		return
	}
	p := &s.state.Place
	p.Phase = phaseDecide
	p.GlobalsOpen = false
	p.Visit.Used = true
	p.Visit.Failed = p.Visit.Failed || failed
	p.Visit.Mute = p.Visit.Mute && !tool.SpeakAfter && !failed
}

// extract stores the values that the model found.
func (s *Session) extract(tool *graph.Tool, given *document.Node) {
	values, misfits := s.action(tool).Extracted(given)
	s.collect(values)
	if len(misfits) > 0 {
		s.problem("the model's value does not fit the type or choices of %s", strings.Join(misfits, ", "))
	}
}

// collect stores values from the model, so that a rollback can take them back.
func (s *Session) collect(values []document.Field) {
	names := make([]string, len(values))
	for i, field := range values {
		names[i] = field.Key
		s.keepForUndo(field.Key)
		s.state.Vars.Collect(field.Key, &variables.Value{Text: field.Value.String()})
	}
	s.report(names)
}
