package threads

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/store"
)

const (
	defaultWait    = 30 * time.Second
	maxWaitSeconds = 300
	// maxReported is how many of a run's latest messages and results an answer is drawn from.
	maxReported = 1000
)

var errNoRun = api.Errorf(http.StatusNotFound, "run_not_found", "the thread has no run with this runId")

// A runRequest starts a run, or moves one on.
type runRequest interface {
	threadID() string
	patience() (time.Duration, error)
}

func (r threadRef) threadID() string { return r.ConversationKey }

func (w waiting) patience() (time.Duration, error) {
	switch seconds := w.WaitSeconds; {
	case seconds == nil:
		return defaultWait, nil
	case *seconds < 0 || *seconds > maxWaitSeconds:
		return 0, api.Invalid("waitSeconds must be from 0 to %d", maxWaitSeconds)
	default:
		return duration(*seconds), nil
	}
}

type handler[R runRequest] = func(context.Context, api.Caller, R) (runResponse, error)

// atOnce answers as soon as a request's change is stored.
func atOnce[R runRequest](s *service, change func(*edit, R) (receipt, error)) handler[R] {
	return func(ctx context.Context, caller api.Caller, r R) (runResponse, error) {
		return s.advance(ctx, caller, r.threadID(), 0, func(e *edit) (receipt, error) { return change(e, r) })
	}
}

// patiently is [atOnce], and then waits for the run to pause or end.
func patiently[R runRequest](s *service, change func(*edit, R) (receipt, error)) handler[R] {
	return func(ctx context.Context, caller api.Caller, r R) (runResponse, error) {
		patience, err := r.patience()
		if err != nil {
			return runResponse{}, err
		}
		return s.advance(ctx, caller, r.threadID(), patience, func(e *edit) (receipt, error) { return change(e, r) })
	}
}

func (s *service) advance(ctx context.Context, caller api.Caller, id string, patience time.Duration, change func(*edit) (receipt, error)) (runResponse, error) {
	watch := s.Store.Watch(id)
	defer watch.Close()
	var accepted receipt
	var resent bool
	t, err := s.updateOwn(ctx, caller, id, func(e *edit) (err error) {
		accepted, err = change(e)
		resent = !e.changed
		return err
	})
	if err == nil && resent { // its receipt may be newer than the version that was loaded
		t, err = s.updateOwn(ctx, caller, id, nil)
	}
	if err == nil && !accepted.Ignored {
		t, err = s.await(ctx, watch, t, accepted.Run, patience)
	}
	if err != nil {
		return runResponse{}, err
	}
	return s.report(ctx, t, accepted)
}

// until returns the first version of a thread, from t on, that is good. Along
// with an error it returns the last that it saw.
func until(ctx context.Context, watch *store.Watch, t *snapshot, good func(*snapshot) bool) (*snapshot, error) {
	for !good(t) {
		row, err := watch.After(ctx, t.row)
		if err != nil {
			return t, err
		}
		later, err := decodeState(row)
		if err != nil {
			return t, err
		}
		t = later
	}
	return t, nil
}

// await waits until a run pauses or ends. If time runs out first, or the server
// stops, that is no error: the run goes on, and its status says so.
func (s *service) await(ctx context.Context, watch *store.Watch, t *snapshot, runID string, patience time.Duration) (*snapshot, error) {
	if patience == 0 {
		return t, nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer context.AfterFunc(s.serving, cancel)()
	t, err := until(ctx, watch, t, func(t *snapshot) bool {
		return t.queued(runID) < 0 && (t.Run.ID != runID || !t.Run.Status.working())
	})
	if ctx.Err() != nil && !errors.Is(err, store.ErrNotFound) {
		return t, nil
	}
	return t, orNoThread(err)
}

func (s *service) events(ctx context.Context, t *snapshot, pick store.Selection) ([]event, error) {
	pick.Through = min(cmp.Or(pick.Through, t.row.Sequence), t.row.Sequence)
	stored, err := s.Store.Events(ctx, t.row.ID, pick)
	events := make([]event, len(stored))
	for i, one := range stored {
		err = cmp.Or(err, json.Unmarshal(one.Data, &events[i]))
	}
	return events, err
}

func (s *service) runState(ctx context.Context, t *snapshot, id string) (runState, error) {
	switch {
	case id == t.Run.ID:
		return t.current(), nil
	case t.queued(id) >= 0:
		return runState{RunID: id, Status: statusQueued}, nil
	case !api.IsName(id):
		return runState{}, errNoRun
	}
	ends, err := s.events(ctx, t, store.Selection{Run: id, Kind: kindRunEnd, Limit: 1, Backward: true})
	if err != nil || len(ends) == 0 {
		return runState{}, cmp.Or[error](err, errNoRun)
	}
	return runState{RunID: id, Status: ends[0].Status, Error: ends[0].Error, EndedReason: t.Ended}, nil
}

// report describes the run that a request has led to.
func (s *service) report(ctx context.Context, t *snapshot, accepted receipt) (response runResponse, err error) {
	response.Ignored = accepted.Ignored
	response.runState, err = s.runState(ctx, t, accepted.Run)
	if err != nil || accepted.Ignored {
		return response, err
	}
	events, err := s.events(ctx, t, store.Selection{After: accepted.After, Run: accepted.Run, Kind: kindMessage, Limit: maxReported, Backward: true})
	for _, said := range slices.Backward(events) {
		if said.Message != nil && said.Message.Role == roleAssistant {
			response.Messages = append(response.Messages, *said.Message)
		}
	}
	return response, err
}

type conversationStateRequest struct {
	threadRef
	RunID string `json:"runId,omitempty" jsonschema:"Describes this run, and gives only its messages. The default is the latest run to start, and all messages."`
	paging
	BeforeSequence int64 `json:"beforeSequence,omitempty" jsonschema:"Gives the messages before this one."`
}

type conversationStateResponse struct {
	settingsResponse
	runState
	QueuedRunIDs []string          `json:"queuedRunIds,omitempty"`
	Node         string            `json:"node,omitempty"`
	Variables    map[string]string `json:"variables" jsonschema:"A secret shows as ***."`
	Messages     []loggedMessage   `json:"messages" jsonschema:"The latest page, oldest first."`
	HasMore      bool              `json:"hasMore,omitempty" jsonschema:"There are earlier messages."`
	LastSequence int64             `json:"lastSequence" jsonschema:"The last event that this answer reflects."`
}

func (s *service) conversationState(ctx context.Context, caller api.Caller, r *conversationStateRequest) (response conversationStateResponse, err error) {
	size, err := r.size()
	if err != nil {
		return response, err
	} else if r.BeforeSequence < 0 || r.BeforeSequence == 1 {
		return response, api.Invalid("beforeSequence must be the sequence of a message")
	}
	t, err := s.updateOwn(ctx, caller, r.ConversationKey, func(e *edit) error {
		if !e.restore() {
			return e.err
		}
		response.Variables = e.session.Variables()
		if e.row.Agent != "" {
			response.Node = e.session.Node()
		}
		return nil
	})
	if err != nil {
		return response, err
	}
	response.settingsResponse = s.settingsOf(t)
	response.LastSequence = t.row.Sequence
	response.Messages = []loggedMessage{}
	for _, queued := range t.Queue {
		response.QueuedRunIDs = append(response.QueuedRunIDs, queued.ID)
	}
	response.runState, err = s.runState(ctx, t, cmp.Or(r.RunID, t.Run.ID))
	if err != nil {
		return response, err
	}
	events, err := s.events(ctx, t, store.Selection{Through: max(r.BeforeSequence-1, 0), Run: r.RunID, Kind: kindMessage, Limit: size + 1, Backward: true})
	if err != nil {
		return response, err
	}
	response.HasMore = len(events) > size
	for _, said := range slices.Backward(events[:min(len(events), size)]) {
		said.Message.ToolCall = said.ToolCall
		response.Messages = append(response.Messages, loggedMessage{said.Sequence, said.RunID, said.CreatedAt, *said.Message})
	}
	return response, nil
}
