package threads

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/store"
)

// The types in this file are stored. A change that old threads would not survive
// needs a new stateVersion, a migration in decodeState and a fixture.
const stateVersion = 1

// state is what a thread knows beside its interpreter session.
type state struct {
	Version  int              `json:"version"`
	Defaults generationConfig `json:"defaults,omitzero"`
	Settings threadSettings   `json:"settings,omitzero"`
	Started  bool             `json:"started,omitempty"`
	Ended    string           `json:"ended,omitempty"`
	// Given has the size of each variable that the client has set.
	Given map[string]int `json:"given,omitempty"`

	// Run is the latest run to start, which may be over.
	Run   run   `json:"run,omitzero"`
	Queue []run `json:"queue,omitempty"`
	// Unheard is the message of a run that was cancelled before the session got it.
	Unheard string `json:"unheard,omitempty"`

	// Asking is the session's id of the model request under way.
	Asking int    `json:"asking,omitempty"`
	Calls  []call `json:"calls,omitempty"`
	// Cursor counts the batches of client calls.
	Cursor int `json:"cursor,omitempty"`
}

// A run is the work that follows from one message, or from a flow's opening.
type run struct {
	ID     string      `json:"id"`
	Status agentStatus `json:"status"`
	Began  time.Time   `json:"began,omitzero"`
	// Text is the message, until the session gets it.
	Text string `json:"text,omitempty"`
	// Config is the turn's override while the run is queued, and then all that applies.
	Config      generationConfig `json:"config,omitzero"`
	Discovering bool             `json:"discovering,omitempty"`
	Tools       []discoveredTool `json:"tools,omitempty"`
	// Paused is the last event before the run started or last paused.
	Paused int64 `json:"paused,omitempty"`
	// Swaps counts the agents that have taken over in this run.
	Swaps int        `json:"swaps,omitempty"`
	Error *api.Error `json:"error,omitempty"`
}

func (r *run) active() bool { return r.Status == statusRunning || r.Status.paused() }

// A stage is what a call waits for.
type stage string

const (
	stageClient   stage = "client"
	stageApproval stage = "approval"
	stageReady    stage = "ready"
	// stageSent is stored before the tool is called: it may have run.
	stageSent stage = "sent"
	// stageDescribe only asks for a schema or searches a knowledge base, which is safe to repeat.
	stageDescribe stage = "describe"
)

// A call is a tool call that has no result yet.
type call struct {
	// Effect is the session's id for it.
	Effect int      `json:"effect"`
	Run    string   `json:"run"`
	Stage  stage    `json:"stage"`
	Shown  toolCall `json:"shown,omitzero"`
	// Remote is its name on a server that was selected for the thread.
	Remote     string        `json:"remote,omitempty"`
	Background bool          `json:"background,omitempty"`
	Timeout    time.Duration `json:"timeout,omitempty"`
}

func (c *call) overdue(now time.Time) bool {
	return c.Stage == stageClient && !now.Before(c.Shown.ClientToolDeadlineAt) ||
		c.Stage == stageApproval && !now.Before(c.Shown.ApprovalDeadlineAt)
}

// How a call came to wait no longer.
const (
	outcomeAnswered  = "answered"
	outcomeExpired   = "expired"
	outcomeCancelled = "cancelled"
)

// A receipt records a request, or the end of a call's wait, so that a resend can
// be told from a conflict and get the same run.
type receipt struct {
	Fingerprint string `json:"fingerprint,omitempty"`
	Run         string `json:"run,omitempty"`
	// After is the event from which the answer's messages count.
	After   int64  `json:"after,omitempty"`
	Ignored bool   `json:"ignored,omitempty"`
	Stage   stage  `json:"stage,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	Cursor  int    `json:"cursor,omitempty"`
}

// A receipt's name is one of these, the first two followed by a key or an id.
const (
	receiptOfMessage  = "message:"
	receiptOfCall     = "call:"
	receiptOfCreation = "creation"
)

// The kinds under which the store finds events.
const (
	kindMessage = "message"
	kindRunEnd  = "run_end"
	kindOther   = "other"
)

// A snapshot is one version of a thread, decoded.
type snapshot struct {
	row *store.Thread
	state
}

func decodeState(row *store.Thread) (*snapshot, error) {
	t := &snapshot{row: row}
	err := json.Unmarshal(row.State, &t.state)
	if t.Version > stateVersion {
		return nil, fmt.Errorf("thread %s was saved in format %d by a newer callflow", row.ID, t.Version)
	}
	return t, err
}

func (t *state) callsAt(stage stage) []toolCall {
	shown := []toolCall{}
	for _, c := range t.Calls {
		if c.Stage == stage {
			shown = append(shown, c.Shown)
		}
	}
	return shown
}

func (t *state) waitsFor(stage stage) bool {
	return slices.ContainsFunc(t.Calls, func(c call) bool { return c.Stage == stage })
}

func (t *state) findCall(match func(call) bool) *call {
	if i := slices.IndexFunc(t.Calls, match); i >= 0 {
		return &t.Calls[i]
	}
	return nil
}

func (t *state) callOf(effect int) *call {
	return t.findCall(func(c call) bool { return c.Effect == effect })
}

func (t *state) queued(runID string) int {
	return slices.IndexFunc(t.Queue, func(r run) bool { return r.ID == runID })
}

// current describes the latest run to start.
func (t *state) current() runState {
	now := runState{RunID: t.Run.ID, Status: cmp.Or(t.Run.Status, statusIdle), EndedReason: t.Ended}
	if now.Status == statusFailed {
		now.Error = t.Run.Error
	}
	now.PendingClientTools = t.callsAt(stageClient)
	now.PendingApprovals = t.callsAt(stageApproval)
	if len(now.PendingClientTools) > 0 {
		now.ClientToolCursor = t.Cursor
	}
	return now
}

func describe(row *store.Thread) thread {
	return thread{row.ID, row.Agent, row.FlowVersion, agentStatus(row.Status), row.Created, row.Updated}
}
