package threads

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/nodes"
)

const maxAnswers = 128

// An answer is a client's result for a call, or a decision on its approval.
type answer struct {
	id, fingerprint string
	// check, if set, may refuse the answer for the call that waits for it.
	check func(*call) error
	apply func(*call)
}

// take applies all the answers or none. Those that the thread has had before, word
// for word, are skipped. cursor matters only for client calls.
func (e *edit) take(answers []answer, at stage, cursor int) (receipt, error) {
	if len(answers) == 0 || len(answers) > maxAnswers {
		return receipt{}, api.Invalid("the request must answer from 1 to %d calls", maxAnswers)
	}
	var fresh []answer
	var earlier *receipt
	for i, a := range answers {
		if !api.IsName(a.id) {
			return receipt{}, api.Invalid("each answer needs the toolCallId of a pending call")
		} else if slices.ContainsFunc(answers[:i], func(other answer) bool { return other.id == a.id }) {
			return receipt{}, api.Errorf(http.StatusBadRequest, "duplicate_tool_call", "the request answers the call %s twice", a.id)
		}
		var err error
		if c := e.awaited(a.id, at); c == nil {
			earlier, err = e.checkResend(a, at, cursor)
		} else {
			fresh = append(fresh, a)
			if a.check != nil {
				err = a.check(c)
			}
		}
		if err != nil {
			return receipt{}, err
		}
	}
	if len(fresh) == 0 {
		return *earlier, nil
	}
	accepted := receipt{Run: e.Run.ID, After: e.Run.Paused}
	for _, a := range fresh {
		c := e.awaited(a.id, at)
		e.endWait(c, outcomeAnswered, a.fingerprint)
		a.apply(c)
	}
	return accepted, nil
}

func (t *state) awaited(id string, at stage) *call {
	return t.findCall(func(c call) bool { return c.Shown.ID == id && c.Stage == at })
}

// checkResend says why a call does not wait for an answer, unless it has had this very one.
func (e *edit) checkResend(a answer, at stage, cursor int) (*receipt, error) {
	earlier := e.receipt(receiptOfCall + a.id)
	known := earlier != nil && earlier.Stage == at
	switch {
	case !known && at == stageApproval:
		return nil, api.Errorf(http.StatusBadRequest, "unknown_tool_call", "no call %s waits for approval; see list-pending-approvals", a.id)
	case !known && cursor != e.Cursor:
		return nil, staleCursor(cursor, e.Cursor)
	case !known:
		return nil, api.Errorf(http.StatusBadRequest, "unknown_tool_call", "no call %s waits for the client; see list-pending-client-tools", a.id)
	case earlier.Outcome == outcomeExpired && at == stageClient:
		return nil, api.Errorf(http.StatusGone, "tool_call_expired", "the window for the call %s has expired, and its outcome was recorded as unknown", a.id)
	case earlier.Outcome == outcomeExpired:
		return nil, api.Errorf(http.StatusGone, "tool_call_expired", "the approval of the call %s has expired, and the tool was not called", a.id)
	case earlier.Outcome == outcomeCancelled:
		return nil, api.Errorf(http.StatusGone, "run_cancelled", "the run of the call %s was cancelled", a.id)
	case at == stageClient && cursor != earlier.Cursor:
		return nil, staleCursor(cursor, earlier.Cursor)
	case earlier.Fingerprint != a.fingerprint:
		return nil, api.Errorf(http.StatusConflict, "already_answered", "the call %s already has a different answer", a.id)
	}
	return earlier, nil
}

func staleCursor(got, want int) error {
	return api.Errorf(http.StatusConflict, "stale_cursor", "clientToolCursor is %d, but the batch has %d; see list-pending-client-tools", got, want)
}

type clientToolResult struct {
	ToolCallID string          `json:"toolCallId"`
	ToolName   string          `json:"toolName,omitempty" jsonschema:"If given, it must be the call's name."`
	ResultJSON json.RawMessage `json:"resultJson,omitempty" jsonschema:"Any JSON. A string is taken as text."`
	Error      string          `json:"error,omitempty" jsonschema:"Why the tool failed."`
	IsError    bool            `json:"isError,omitempty" jsonschema:"Says that resultJson describes a failure."`
}

func (r clientToolResult) result() nodes.ToolResult {
	result := nodes.ToolResult{IsError: r.IsError || r.Error != ""}
	if value, err := document.ParseJSON(r.ResultJSON); err == nil && (r.Error == "" || value.Kind != document.Null) {
		result.Text = value.String()
	}
	if r.Error != "" {
		result.Text = strings.TrimSpace(r.Error + " " + result.Text)
	} else if r.IsError && result.Text == "" {
		result.Text = "the tool failed"
	}
	return result
}

type submitResultsRequest struct {
	threadRef
	ClientToolCursor int                `json:"clientToolCursor"`
	Results          []clientToolResult `json:"results"`
	waiting
}

func (s *service) submitResults(e *edit, r *submitResultsRequest) (receipt, error) {
	var answers []answer
	for _, given := range r.Results {
		if len(given.ResultJSON) == 0 && given.Error == "" && !given.IsError {
			return receipt{}, api.Invalid("the result for %.80q needs resultJson or error", given.ToolCallID)
		}
		answers = append(answers, answer{
			id: given.ToolCallID, fingerprint: fingerprint(given.ResultJSON, given.Error, given.IsError),
			check: func(c *call) error {
				if r.ClientToolCursor != e.Cursor {
					return staleCursor(r.ClientToolCursor, e.Cursor)
				} else if given.ToolName != "" && given.ToolName != c.Shown.Name {
					return api.Errorf(http.StatusBadRequest, "wrong_tool_name", "the call %s is of %s, not %.80q", c.Shown.ID, c.Shown.Name, given.ToolName)
				}
				return nil
			},
			apply: func(c *call) { e.finishCall(c.Effect, given.result()) },
		})
	}
	return e.take(answers, stageClient, r.ClientToolCursor)
}

type approvalDecision struct {
	ToolCallID string `json:"toolCallId"`
	Approved   *bool  `json:"approved"`
	Reason     string `json:"reason,omitempty" jsonschema:"Told to the model with a denial."`
}

type submitApprovalsRequest struct {
	threadRef
	Decisions []approvalDecision `json:"decisions"`
	waiting
}

func (s *service) submitApprovals(e *edit, r *submitApprovalsRequest) (receipt, error) {
	var answers []answer
	for _, decision := range r.Decisions {
		if decision.Approved == nil {
			return receipt{}, api.Invalid("the decision for %.80q needs approved: true or false", decision.ToolCallID)
		}
		answers = append(answers, answer{id: decision.ToolCallID, fingerprint: fingerprint(decision.Approved), apply: func(c *call) {
			if !*decision.Approved {
				why := strings.TrimSuffix("approval was denied, so the tool was not called: "+decision.Reason, ": ")
				e.finishCall(c.Effect, nodes.ToolResult{Text: why, IsError: true})
				return
			}
			c.Stage = stageReady
			e.enqueueCall(c)
			e.log(event{Type: eventCallStarted, ToolCall: &c.Shown})
		}})
	}
	return e.take(answers, stageApproval, 0)
}

type pendingClientToolsResponse struct {
	RunID              string      `json:"runId,omitempty"`
	Status             agentStatus `json:"status"`
	ClientToolCursor   int         `json:"clientToolCursor"`
	PendingClientTools []toolCall  `json:"pendingClientTools"`
}

func (s *service) listClientTools(ctx context.Context, caller api.Caller, r *threadRef) (pendingClientToolsResponse, error) {
	t, err := s.updateOwn(ctx, caller, r.ConversationKey, nil)
	if err != nil {
		return pendingClientToolsResponse{}, err
	}
	now := t.current()
	return pendingClientToolsResponse{now.RunID, now.Status, t.Cursor, now.PendingClientTools}, nil
}

type pendingApprovalsResponse struct {
	RunID            string      `json:"runId,omitempty"`
	Status           agentStatus `json:"status"`
	PendingApprovals []toolCall  `json:"pendingApprovals"`
}

func (s *service) listApprovals(ctx context.Context, caller api.Caller, r *threadRef) (pendingApprovalsResponse, error) {
	t, err := s.updateOwn(ctx, caller, r.ConversationKey, nil)
	if err != nil {
		return pendingApprovalsResponse{}, err
	}
	now := t.current()
	return pendingApprovalsResponse{now.RunID, now.Status, now.PendingApprovals}, nil
}
