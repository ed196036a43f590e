package retell

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// resultLimit is how many characters of a result Retell keeps. It reads the response variables first.
const resultLimit = 15000

// toolState ties the session's tool calls to the log's.
type toolState struct {
	// chosen are the calls that the model has just been made to ask for.
	chosen []*toolCall
	// runs holds the calls that the session has made and has no result of, by their ID.
	runs map[int]run
	used map[*toolCall]bool
	// refusal is the error of a tool that the session would not even start at this node.
	refusal string
}

type run struct {
	tool *graph.Tool
	// logged is nil if the log does not have the call.
	logged *toolCall
}

func newToolState() toolState { return toolState{runs: map[int]run{}, used: map[*toolCall]bool{}} }

// ownCall finds in the log the call that a node makes on entry.
func (w *follower) ownCall(tool *graph.Tool) *toolCall {
	items := w.rest
	if tool.InBackground() { // the call moves on at once, so the log may have it under a later node
		for _, later := range w.visits[w.visit+1 : min(w.visit+1+maxLag, len(w.visits))] {
			items = slices.Concat(items, later.items)
		}
	}
	for _, it := range items {
		if it.call != nil && !it.call.undone && !w.tools.used[it.call] && isCallOf(it.call, tool) {
			return it.call
		}
	}
	return nil
}

// maxLag is how many nodes later a log may show the call of a tool that runs in the background.
const maxLag = 4

// isCallOf goes by name where the author gave the tool one. Retell names the others itself.
func isCallOf(call *toolCall, tool *graph.Tool) bool {
	switch kind := tool.Kind(); {
	case kind == nodes.ToolExtract || call.extracts:
		return kind == nodes.ToolExtract && call.extracts
	case call.name == tool.Name || tool.Remote != "" && call.name == tool.Remote:
		return true
	default:
		return (kind == nodes.ToolCode || kind.OnLine()) && call.kind != string(nodes.ToolCustom)
	}
}

// use takes a call out of the log, with all that comes before it at this node.
func (w *follower) use(call *toolCall) {
	w.tools.used[call] = true
	for len(w.rest) > 0 && slices.ContainsFunc(w.rest, func(it item) bool { return it.call == call }) {
		w.tick(w.rest[0].at)
		w.pass()
	}
	w.stay.answered = false
}

func (w *follower) arguments(function nodes.Function) (_ nodes.ModelReply, ready bool) {
	arguments := "{}"
	if call := w.ownCall(w.node.Action); call != nil {
		arguments = w.fitted(function, call.arguments)
	}
	return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: function.Name, Arguments: arguments}}}, true
}

func (w *follower) extraction(function nodes.Function) (_ nodes.ModelReply, ready bool) {
	call := w.ownCall(w.node.Action)
	values := valuesOf(call)
	if values == nil && w.next() == nil {
		w.endsHere()
		return nodes.ModelReply{}, false
	}
	if call != nil {
		w.use(call)
		w.tick(call.resultAt)
	}
	w.watch.extracted(w.node.Action, values, fmt.Sprintf("the log does not hold what %s extracted", refOf(w.node)))
	return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: function.Name, Arguments: cmp.Or(values, document.Object()).String()}}}, true
}

// endsHere stops at an input that the call did not last to give.
func (w *follower) endsHere() {
	w.over = true
	w.before = nil
}

// valuesOf returns what an extraction found, or nil if the log does not say.
func valuesOf(call *toolCall) *document.Node {
	if call == nil {
		return nil
	}
	// A node's extraction has no arguments, and the values in its result.
	sources := []string{call.arguments}
	if call.result != nil {
		sources = append(sources, string(call.result.Content))
	}
	var values *document.Node
	for _, source := range sources {
		if parsed, err := document.ParseJSON([]byte(source)); err == nil && parsed.Kind == document.Map {
			values = document.Object(slices.Concat(cmp.Or(values, document.Object()).Fields, parsed.Fields)...)
		}
	}
	return values
}

// functionFor returns the function with which the model can make a logged call here.
func (w *follower) functionFor(request *nodes.ModelRequest, call *toolCall) (_ nodes.Function, offered bool) {
	if call.undone || w.tools.used[call] {
		return nodes.Function{}, false
	}
	pressesKeys := w.node.Kind() == nodes.NodePressDigit && call.kind != string(nodes.ToolCustom)
	for _, function := range request.Functions {
		if function.Tool != "" && (function.Tool == call.name || pressesKeys) {
			return function, true
		}
	}
	return nodes.Function{}, false
}

// callTools makes the next call of the log, and those that went with it.
func (w *follower) callTools(request *nodes.ModelRequest) (reply nodes.ModelReply) {
	w.tools.chosen = nil
	if w.stay.heard { // before a turn, words would keep the node from leaving on the result
		reply.Text = w.stay.unsaid
	}
	for len(w.rest) > 0 && w.rest[0].kind == invocation {
		call := w.rest[0].call
		function, offered := w.functionFor(request, call)
		if !offered || !w.goesWithChosen(call) {
			break
		}
		arguments := w.fitted(function, call.arguments)
		if function.Kind == nodes.FunctionExtract {
			values := valuesOf(call)
			w.watch.extracted(w.node.ToolNamed(function.Tool), values, "the log does not hold what "+golden.Text(call.name)+" extracted")
			arguments = cmp.Or(values, document.Object()).String()
		}
		w.use(call)
		chosen := *call
		chosen.name = function.Tool
		w.tools.chosen = append(w.tools.chosen, &chosen)
		reply.Calls = append(reply.Calls, nodes.FunctionCall{Name: function.Name, Arguments: arguments})
	}
	return reply
}

// goesWithChosen reports whether a call began before the last one's result, or must
// go with it because the session would listen after that one.
func (w *follower) goesWithChosen(call *toolCall) bool {
	if len(w.tools.chosen) == 0 {
		return true
	}
	last := w.tools.chosen[len(w.tools.chosen)-1]
	return call.index < last.resultIndex || !w.node.ToolNamed(last.name).SpeakAfter
}

// bindCall finds the log's counterpart of a call that the session has made.
func (w *follower) bindCall(event interpreter.Event) {
	r := run{tool: w.graph.ByID[event.Node].Tool(event.Name)}
	index := slices.IndexFunc(w.tools.chosen, func(call *toolCall) bool { return call.name == event.Name })
	if r.tool == w.node.Action {
		r.logged = w.ownCall(r.tool)
	} else if index >= 0 {
		r.logged = w.tools.chosen[index]
		w.tools.chosen = slices.Delete(w.tools.chosen, index, index+1)
	}
	if r.logged != nil && r.tool == w.node.Action {
		w.use(r.logged)
	}
	w.tools.runs[event.ID] = r
}

// passCall goes past a call of the log that the session does not make.
func (w *follower) passCall(call *toolCall) {
	if w.tools.used[call] {
		return
	}
	var tool *graph.Tool
	for _, node := range w.graph.Nodes {
		if node == w.node || call.undone {
			tool = cmp.Or(tool, node.ToolNamed(call.name))
		}
	}
	if tool == nil && !call.undone {
		w.note("the call uses %s at %s, and the flow does not", golden.Text(call.name), refOf(w.node))
		return
	}
	why := "the replay could not make the call of " + golden.Text(call.name) + " that set it"
	if tool != nil {
		w.watch.lose(tool, why)
	}
	if call.extracts {
		for _, field := range cmp.Or(valuesOf(call), document.Object()).Fields {
			w.watch.unknown[field.Key] = why
		}
	}
}

// checkFailure notices a tool that fails before it is started, as for a variable that its URL lacks.
func (w *follower) checkFailure(event interpreter.Event) {
	r, unanswered := w.tools.runs[event.ID]
	delete(w.tools.runs, event.ID)
	if !unanswered || r.logged != nil && r.logged.failed() {
		return
	}
	w.tools.refusal = fmt.Sprintf("the flow cannot run %s: %q", golden.Text(event.Name), event.Text)
	w.note("%s", w.tools.refusal)
	if w.log.call.scrubbed() && r.tool.Missing == "" {
		w.Unjudged = w.tools.refusal + "; it may need a value that was scrubbed"
	}
}

func (c *toolCall) failed() bool {
	return c.result != nil && c.result.Successful != nil && !*c.result.Successful
}

// result answers a call that the session waits for.
func (w *follower) result(effect interpreter.Effect) (_ nodes.ToolResult, ready bool) {
	if effect.Call.Describe {
		return nodes.ToolResult{}, true // any arguments
	}
	r := w.tools.runs[effect.ID]
	switch {
	case r.tool.InBackground():
		if !r.dueBefore(w.endOfDecision()) || drive.Request(w.driver.Waiting()) == nil {
			return nodes.ToolResult{}, false
		}
	case !r.answered() && w.next() == nil && !w.goesOn() && !w.endedBy(r.tool):
		w.endsHere()
		return nodes.ToolResult{}, false
	}
	return w.deliver(effect.ID), true
}

func (r run) answered() bool { return r.logged != nil && r.logged.result != nil }

func (r run) dueBefore(index int) bool { return r.answered() && r.logged.resultIndex < index }

// dueResult returns the result of a tool in the background that the log has before this entry.
func (w *follower) dueResult(index int) (id int, due bool) {
	for _, effect := range w.driver.Session.Pending() {
		if r := w.tools.runs[effect.ID]; effect.Call != nil && r.dueBefore(index) {
			return effect.ID, true
		}
	}
	return 0, false
}

// endOfDecision is the entry that shows what the model did next, and endOfTurn what followed the next turn.
func (w *follower) endOfDecision() int { return w.indexOfItem(0) }

func (w *follower) endOfTurn() int { return w.indexOfItem(1) }

func (w *follower) indexOfItem(n int) int {
	switch {
	case n < len(w.rest):
		return w.rest[n].index
	case w.next() != nil:
		return w.next().index
	default:
		return math.MaxInt
	}
}

// deliver returns the result of a run, and notes which variables it leaves in doubt.
func (w *follower) deliver(id int) nodes.ToolResult {
	r := w.tools.runs[id]
	delete(w.tools.runs, id)
	var result nodes.ToolResult
	doubt := "the log has no result of " + golden.Text(r.tool.Name)
	if r.answered() {
		w.tick(r.logged.resultAt)
		result.Text = string(r.logged.result.Content)
		doubt = w.doubtAbout(r.tool, result.Text)
	} else if !r.tool.Kind().OnLine() {
		w.note("%s at %s, so the replay takes an empty one", doubt, refOf(w.node))
	}
	w.watch.lose(r.tool, doubt)
	if w.hasFailed(r) {
		result.IsError = true
		result.Text = cmp.Or(strings.TrimPrefix(result.Text, "Error: "), "it failed in the call")
	}
	return result
}

// doubtAbout says why a logged result may not be what the call read its variables from.
func (w *follower) doubtAbout(tool *graph.Tool, content string) string {
	switch {
	case json.Valid([]byte(content)):
		return ""
	case len(utf16.Encode([]rune(content))) >= resultLimit:
		return "the log has only the start of the result of " + golden.Text(tool.Name)
	case w.log.call.scrubbed() && placeholder.MatchString(content):
		return "scrubbing has broken the result of " + golden.Text(tool.Name)
	default:
		return ""
	}
}

// hasFailed takes the log's word, and else what the call did next.
func (w *follower) hasFailed(r run) bool {
	next := w.next()
	switch {
	case r.logged != nil && r.logged.failed():
		return true
	case r.tool.Kind() == nodes.ToolAgentSwap:
		return next != nil && next.from.id != beginNode && w.has(next.node) || w.callsMore()
	case r.tool.EndsCall(): // a transfer is reported once it is dialled
		return next != nil || w.callsMore() || w.goesOn() && !w.endedBy(r.tool) && w.log.call.Reason != ""
	case next == nil || r.tool != w.node.Action || r.answered() && r.logged.result.Successful != nil:
		return false
	default:
		return w.edgeLeadsTo(w.node.OnError, next.node) && !slices.ContainsFunc(w.node.Exits(), func(edge *graph.Edge) bool {
			return edge != w.node.OnError && w.edgeLeadsTo(edge, next.node)
		})
	}
}

func (w *follower) callsMore() bool {
	return slices.ContainsFunc(w.rest, func(it item) bool { return it.call != nil && w.node.ToolNamed(it.call.name) != nil })
}

// goesOn reports whether the agent answers the caller again at this node.
func (w *follower) goesOn() bool {
	first := slices.IndexFunc(w.rest, func(it item) bool { return it.kind == turn })
	return first >= 0 && first < len(w.rest)-1
}

// endedBy reports whether this tool can be what ended the call, or this agent's part in it.
func (w *follower) endedBy(tool *graph.Tool) bool {
	reason := string(w.log.call.Reason)
	bridged := tool.Kind() == nodes.ToolTransfer && reason == nodes.EndedByBridge
	return tool.EndsCall() && (reason == tool.Type.Ends || bridged || tool.Kind() == nodes.ToolAgentSwap)
}
