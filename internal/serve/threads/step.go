package threads

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// step gives the session one input. Its events go to the log, and its effects
// become jobs or calls that wait for the client.
func (e *edit) step(in interpreter.Input) {
	if !e.restore() {
		return
	}
	in.At, e.changed = e.now, true
	out, err := e.session.Step(in)
	e.fail(err)
	requests := map[int]*nodes.ToolCall{}
	for _, effect := range out.Effects {
		switch {
		case effect.Kind == interpreter.EffectAskModel:
			e.Asking = effect.ID
			e.enqueue(store.Job{Task: taskAsk, ID: effect.ID, Timeout: modelTimeout + jobMargin})
		case effect.Kind == interpreter.EffectCancelModel && effect.ID == e.Asking:
			e.Asking = 0
		case effect.Kind == interpreter.EffectCallTool && effect.Call.ReadsOnly():
			e.Calls = append(e.Calls, call{
				Effect: effect.ID, Run: e.Run.ID, Stage: stageDescribe, Timeout: timeoutOf(effect.Call),
				Background: effect.ID < 0, // a listing that is tried again, which nothing waits for
			})
			e.enqueueCall(e.callOf(effect.ID))
		case effect.Kind == interpreter.EffectCallTool:
			requests[effect.ID] = effect.Call
		}
	}
	for _, happened := range out.Events {
		switch happened.Kind {
		case interpreter.EventAgent:
			said := newMessage(roleAssistant, happened.Text)
			said.FinishReason = finishReason(in, happened)
			e.log(event{Type: eventMessage, Message: said})
		case interpreter.EventToolCall:
			e.openCall(happened, requests[happened.ID], in.Reply.Calls)
		case interpreter.EventToolResult, interpreter.EventToolError:
			e.closeCall(happened)
		case interpreter.EventEntered:
			if e.row.Agent != "" {
				e.log(event{Type: eventNodeEntered, Node: happened.Node})
			}
		case interpreter.EventProblem:
			e.log(event{Type: eventProblem, Error: &api.Error{Code: "run_problem", Message: happened.Text}})
		case interpreter.EventEnded:
			if happened.Text == nodes.EndedByAgentSwap {
				continue // the thread goes on with the next agent
			}
			e.Ended = happened.Text
			if e.Ended == nodes.EndedByLoop {
				e.Run.Error = &api.Error{Code: "flow_failed", Message: "the flow ended with " + e.Ended}
			}
			if len(graph.Of(e.flow).Report.After) > 0 {
				e.enqueue(store.Job{Task: taskConclude, Timeout: longestCall})
			}
			e.log(event{Type: eventEnded, EndedReason: e.Ended})
		}
	}
}

// finishReason says why a line ends where it does.
func finishReason(in interpreter.Input, line interpreter.Event) string {
	switch {
	case in.Failure != "":
		return "error"
	case in.Reply.CutBy != "" && line.ID == in.ID: // the flow's own lines may follow the model's
		return in.Reply.CutBy
	default:
		return "stop"
	}
}

// openCall starts a call's wait. request is nil if the session answers it itself.
func (e *edit) openCall(called interpreter.Event, request *nodes.ToolCall, fromModel []nodes.FunctionCall) {
	c := call{Effect: called.ID, Run: e.Run.ID, Shown: toolCall{ID: e.callID(called, fromModel), Name: called.Name, ArgumentsJSON: json.RawMessage(called.Text)}}
	announcement := event{Type: eventCallStarted, ToolCall: &c.Shown}
	switch {
	case request == nil:
	case request.Kind == nodes.ToolClient:
		if !e.waitsFor(stageClient) {
			e.Cursor++
		}
		c.Stage = stageClient
		c.Shown.IsClientTool = true
		announcement.ClientToolCursor = e.Cursor
		c.Shown.ClientToolDeadlineAt = e.deadline(e.Settings.ClientToolTimeoutSeconds, e.s.ClientToolTimeout)
	case e.address(&c, request):
		c.Stage = stageApproval
		announcement.Type = eventApprovalRequested
		c.Shown.ApprovalDeadlineAt = e.deadline(e.Settings.ApprovalTimeoutSeconds, e.s.ApprovalTimeout)
	default:
		c.Stage = stageReady
		e.enqueueCall(&c)
	}
	e.Calls = append(e.Calls, c)
	e.log(announcement)
}

// address says where a call that the platform runs will go, and whether it needs approval.
func (e *edit) address(c *call, request *nodes.ToolCall) (needsApproval bool) {
	c.Timeout = timeoutOf(request)
	node := graph.Of(e.flow).ByID[request.Node]
	own := node.Action != nil || slices.ContainsFunc(node.Tools, func(tool *graph.Tool) bool { return tool.Name == request.Name })
	c.Background = node.Action != nil && node.Action.Background
	if request.Endpoint != nil {
		c.Shown.ServerID = request.Endpoint.Server
	}
	for _, tool := range e.Run.Tools {
		if !own && tool.Name == request.Name {
			c.Shown.ServerID = tool.ServerID
			c.Remote = tool.RemoteName
			needsApproval = tool.NeedsApproval
		}
	}
	return needsApproval || slices.ContainsFunc(e.Run.Config.RequireApproval, func(name string) bool {
		return name == "*" || name == request.Name || name == cmp.Or(c.Remote, request.Remote)
	})
}

// callID keeps the model's id for a call, unless the thread has seen it before:
// some models number every reply's calls from zero.
func (e *edit) callID(called interpreter.Event, fromModel []nodes.FunctionCall) string {
	for _, made := range fromModel {
		if made.Name != called.Name || !api.IsName(made.ID) || e.session.Redact(made.ID) != made.ID ||
			fingerprint(json.RawMessage(cmp.Or(made.Arguments, "{}"))) != fingerprint(json.RawMessage(called.Text)) {
			continue
		}
		name := receiptOfCall + made.ID
		open := e.findCall(func(c call) bool { return c.Shown.ID == made.ID }) != nil
		if !open && !slices.ContainsFunc(e.change.Receipts, func(r store.Receipt) bool { return r.Name == name }) && e.receipt(name) == nil {
			return made.ID
		}
	}
	return "call_" + strings.ToLower(rand.Text())
}

// deadline returns the end of a window that opens now, and sets a job for then.
func (e *edit) deadline(seconds float64, otherwise time.Duration) time.Time {
	at := e.now.Add(cmp.Or(duration(seconds), otherwise))
	if at.Sub(e.now) >= time.Minute { // a whole second is easier for clients to parse
		at = at.Round(time.Second)
	}
	if !slices.ContainsFunc(e.change.Jobs, func(job store.Job) bool { return job.At.Equal(at) }) {
		e.enqueue(store.Job{Task: taskExpire, At: at})
	}
	e.newPause = true
	return at
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

func (e *edit) enqueueCall(c *call) {
	e.enqueue(store.Job{Task: taskCall, ID: c.Effect, Timeout: c.Timeout + jobMargin})
}

// closeCall logs the result of a call.
func (e *edit) closeCall(result interpreter.Event) {
	c := e.callOf(result.ID)
	if c == nil {
		return
	}
	said := newMessage(roleTool, result.Text)
	said.IsError = result.Kind == interpreter.EventToolError
	e.log(event{Type: eventCallCompleted, RunID: c.Run, ToolCall: &c.Shown, Message: said})
	if c.Stage != stageClient && c.Stage != stageApproval { // those have their receipt
		e.note(receiptOfCall+c.Shown.ID, receipt{})
	}
	e.dropCall(result.ID)
}

func (e *edit) dropCall(effect int) {
	e.Calls = slices.DeleteFunc(e.Calls, func(c call) bool { return c.Effect == effect })
}

// finishCall gives the session the result of a call.
func (e *edit) finishCall(effect int, result nodes.ToolResult) {
	e.step(interpreter.Input{Kind: interpreter.InputTool, ID: effect, Result: result})
	e.dropCall(effect)
}

// endWait records why a call waits for the client no longer.
func (e *edit) endWait(c *call, outcome, fingerprint string) {
	e.note(receiptOfCall+c.Shown.ID, receipt{
		Fingerprint: fingerprint, Run: e.Run.ID, After: e.Run.Paused, Stage: c.Stage, Outcome: outcome, Cursor: e.Cursor,
	})
}

// expire fails the calls whose window has closed, and reports whether there were any.
func (e *edit) expire() (expired bool) {
	for _, c := range slices.Clone(e.Calls) {
		if !c.overdue(e.now) {
			continue
		}
		why := "the client did not answer in time; the outcome is unknown, and the action may have happened"
		if c.Stage == stageApproval {
			why = "the approval expired, so the tool was not called"
		}
		e.endWait(&c, outcomeExpired, "")
		e.finishCall(c.Effect, nodes.ToolResult{Text: why, IsError: true})
		expired = true
	}
	return expired
}
