package threads

import (
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// begin starts a run. No other is active.
func (e *edit) begin(next run) {
	next.Status = statusRunning
	next.Began = e.now
	next.Paused = e.row.Sequence
	next.Config = e.Defaults.with(next.Config)
	e.Run = next
	e.log(event{Type: eventRunStarted, Status: statusRunning})
	if next.Text != "" {
		e.log(event{Type: eventMessage, Message: newMessage(roleUser, next.Text)})
	}
	switch {
	case e.Ended != "":
		e.Run.Error = &api.Error{Code: "conversation_ended", Message: "the flow ended before this message had its turn"}
	case len(next.Config.MCPServerIDs) > 0:
		e.Run.Discovering = true
		e.enqueue(store.Job{Task: taskDiscover, ID: int(next.Paused)})
	default:
		e.deliver(nil)
	}
}

// deliver gives the session the run's tools and its message.
func (e *edit) deliver(offered []interpreter.OfferedTool) {
	for _, tool := range e.Run.Config.ClientTools {
		offered = append(offered, interpreter.OfferedTool{
			Kind: nodes.ToolClient, Name: tool.Name, Description: tool.Description, Parameters: tool.ParametersJSONSchema,
		})
	}
	text := strings.TrimSpace(e.Unheard + "\n" + e.Run.Text)
	e.Run.Text = ""
	e.Unheard = ""
	e.Run.Config.ClientTools = nil
	e.Run.Discovering = false
	if e.Ended == "" {
		e.step(interpreter.Input{Kind: interpreter.InputOffer, Tools: offered})
	}
	if !e.Started {
		e.Started = true
		e.step(interpreter.Input{Kind: interpreter.InputStart})
	}
	if text != "" && e.Ended == "" {
		e.step(interpreter.Input{Kind: interpreter.InputUser, Text: text})
	}
}

// advanceRuns brings the run's status up to date, and starts queued runs as others end.
func (e *edit) advanceRuns() {
	for e.err == nil {
		if e.Run.active() {
			e.setStatus(e.dueStatus())
		}
		if e.Run.active() || len(e.Queue) == 0 {
			return
		}
		next := e.Queue[0]
		e.Queue = e.Queue[1:]
		e.begin(next)
	}
}

func (e *edit) dueStatus() agentStatus {
	switch {
	case e.Run.Discovering || e.Asking != 0:
		return statusRunning
	case e.waitsFor(stageClient):
		return statusAwaitingClient
	case e.waitsFor(stageApproval):
		return statusAwaitingApproval
	case slices.ContainsFunc(e.Calls, func(c call) bool { return !c.Background }):
		return statusRunning
	case e.Run.Error != nil:
		return statusFailed
	default:
		return statusCompleted
	}
}

var eventOfStatus = map[agentStatus]eventType{
	statusRunning: eventRunResumed, statusAwaitingClient: eventRunPaused, statusAwaitingApproval: eventRunPaused,
	statusCompleted: eventRunCompleted, statusFailed: eventRunFailed, statusCancelled: eventRunCancelled,
}

func (e *edit) setStatus(status agentStatus) {
	if status == e.Run.Status && (!status.paused() || !e.newPause) {
		return
	}
	e.Run.Status, e.newPause = status, false
	now := e.current()
	e.log(event{Type: eventOfStatus[status], Status: status, ClientToolCursor: now.ClientToolCursor, Error: now.Error})
	if status.paused() {
		e.Run.Paused = e.row.Sequence
	} else if !e.Run.active() {
		e.Run = run{ID: e.Run.ID, Status: status, Began: e.Run.Began, Error: e.Run.Error}
		e.finished = append(e.finished, e.Run)
	}
}

// cancel ends the active run. A tool that has been sent is left to finish, so
// that the thread learns what it did.
func (e *edit) cancel() {
	if unheard := strings.TrimSpace(e.Unheard + "\n" + e.Run.Text); len(unheard) <= maxMessageBytes {
		e.Unheard = unheard
	}
	if e.Started && e.Ended == "" {
		// To the session, the user has begun to speak: it holds still until the next message.
		e.step(interpreter.Input{Kind: interpreter.InputSpeaking})
	}
	for _, c := range slices.Clone(e.Calls) {
		why := "the run was cancelled, so the tool was not called"
		switch c.Stage {
		case stageSent, stageDescribe:
			continue
		case stageClient:
			why = "the run was cancelled before the client answered; the outcome is unknown, and the action may have happened"
		}
		e.endWait(&c, outcomeCancelled, "")
		e.finishCall(c.Effect, nodes.ToolResult{Text: why, IsError: true})
	}
	e.Asking = 0
	e.setStatus(statusCancelled)
}

// withdraw cancels a queued run. Its message never joins the conversation.
func (e *edit) withdraw(index int) {
	e.log(event{Type: eventRunCancelled, RunID: e.Queue[index].ID, Status: statusCancelled})
	e.Queue = slices.Delete(e.Queue, index, index+1)
}
