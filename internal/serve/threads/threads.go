package threads

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/interpreter"
)

type createThreadRequest struct {
	AgentID string `json:"agentId,omitempty" jsonschema:"A flow. Without it the thread is a plain assistant."`
	configuration
	SecretVariables []string `json:"secretVariables,omitempty" jsonschema:"Variables that are secret although their names do not say so."`
	idempotency
	waiting
}

type createThreadResponse struct {
	Thread thread `json:"thread"`
	runResponse
}

func (s *service) createThread(ctx context.Context, caller api.Caller, r *createThreadRequest) (response createThreadResponse, err error) {
	key, keyErr := r.key(ctx)
	patience, waitErr := r.patience()
	if err := cmp.Or(keyErr, waitErr); err != nil {
		return response, err
	}
	id, digest := uuid.NewString(), ""
	if key != "" { // a resend names the same thread, so the database lets only one be made
		id = uuid.NewSHA1(uuid.Nil, []byte(fingerprint(caller.Tenant, caller.User, key))).String()
		digest = fingerprint(r.AgentID, r.configuration, r.SecretVariables)
	}
	watch := s.Store.Watch(id)
	defer watch.Close()
	t, opening, err := s.create(ctx, caller, r, id, digest)
	if key != "" && err != nil { // it may have been made before, when its agent was still there
		made, findErr := s.updateOwn(ctx, caller, id, func(e *edit) error {
			if earlier := e.receipt(receiptOfCreation); earlier != nil && earlier.Fingerprint == digest {
				opening = *earlier
				return nil
			}
			return errKeyReused
		})
		if !errors.Is(findErr, errNoThread) {
			t, err = made, findErr
		}
	}
	if err != nil {
		return response, err
	}
	response.Status = statusIdle
	if opening.Run != "" {
		t, err = s.await(ctx, watch, t, opening.Run, patience)
		if err != nil {
			return response, err
		}
		response.runResponse, err = s.report(ctx, t, opening)
	}
	response.Thread = describe(t.row)
	return response, err
}

func (s *service) create(ctx context.Context, caller api.Caller, r *createThreadRequest, id, digest string) (*snapshot, receipt, error) {
	own, err := s.checkConfiguration(caller, r.configuration, r.AgentID)
	if err != nil {
		return nil, receipt{}, err
	}
	e := s.newEdit(ctx, &snapshot{
		row:   &store.Thread{ID: id, Tenant: caller.Tenant, User: caller.User, Agent: r.AgentID},
		state: state{Version: stateVersion, Defaults: r.DefaultGenerationConfig, Settings: r.Settings},
	})
	e.row.Created, e.changed = e.now, true
	e.row.FlowVersion, err = s.pinAgent(ctx, r.AgentID)
	if err != nil {
		return nil, receipt{}, err
	}
	e.flow, err = s.flowOf(ctx, e.row.FlowVersion)
	if err != nil {
		return nil, receipt{}, err
	}
	if err := e.countVariables(own); err != nil {
		return nil, receipt{}, err
	}
	options := interpreter.Options{Variables: own, Secrets: slices.Concat(r.SecretVariables, s.SecretVariables()), CallID: id, Chat: true, Retrieve: true}
	e.session, e.err = e.newSession(options)
	if !graph.Of(e.flow).UserStarts {
		e.begin(run{ID: uuid.NewString()})
	}
	opening := receipt{Fingerprint: digest, Run: e.Run.ID}
	if digest != "" {
		e.note(receiptOfCreation, opening)
	}
	return e.snapshot, opening, e.commit()
}

// pinAgent returns the version of an agent's flow that a new thread will keep.
func (s *service) pinAgent(ctx context.Context, id string) (string, error) {
	if id == "" {
		return "", nil
	}
	agent, err := s.Agents.Runnable(id)
	if errors.Is(err, agents.ErrUnknown) {
		return "", api.Errorf(http.StatusNotFound, "agent_not_found", "%.300v", err)
	} else if err != nil {
		return "", api.Errorf(http.StatusConflict, "agent_broken", "%v", err)
	}
	return agent.Version, s.Versions.Pin(ctx, agent)
}

type paging struct {
	PageSize int `json:"pageSize,omitempty" jsonschema:"The default is 100, and the limit 500."`
}

func (p paging) size() (int, error) {
	if p.PageSize < 0 || p.PageSize > 500 {
		return 0, api.Invalid("pageSize must be from 1 to 500")
	}
	return cmp.Or(p.PageSize, 100), nil
}

type listThreadsRequest struct {
	paging
	PageToken string `json:"pageToken,omitempty"`
}

type listThreadsResponse struct {
	Threads       []thread `json:"threads"`
	NextPageToken string   `json:"nextPageToken,omitempty"`
}

func (s *service) listThreads(ctx context.Context, caller api.Caller, r *listThreadsRequest) (listThreadsResponse, error) {
	response := listThreadsResponse{Threads: []thread{}}
	size, sizeErr := r.size()
	after, tokenErr := readPageToken(r.PageToken)
	if err := cmp.Or(sizeErr, tokenErr); err != nil {
		return response, err
	}
	rows, err := s.Store.List(ctx, caller.Tenant, caller.User, after, size+1)
	if len(rows) > size {
		rows = rows[:size]
		last := rows[size-1]
		response.NextPageToken = base64.RawURLEncoding.EncodeToString([]byte(strconv.FormatInt(last.Created.UnixMilli(), 10) + " " + last.ID))
	}
	for _, row := range rows {
		response.Threads = append(response.Threads, describe(&row))
	}
	return response, err
}

func readPageToken(token string) (*store.Thread, error) {
	if token == "" {
		return nil, nil
	}
	text, textErr := base64.RawURLEncoding.DecodeString(token)
	created, id, _ := strings.Cut(string(text), " ")
	millis, timeErr := strconv.ParseInt(created, 10, 64)
	if cmp.Or(textErr, timeErr, uuid.Validate(id)) != nil || !api.IsName(id) {
		return nil, api.Invalid("pageToken is not a nextPageToken from list-threads")
	}
	return &store.Thread{ID: id, Created: time.UnixMilli(millis)}, nil
}

func (s *service) deleteThread(ctx context.Context, caller api.Caller, r *threadRef) (struct{}, error) {
	if err := checkKey(r.ConversationKey); err != nil {
		return struct{}{}, err
	}
	return struct{}{}, orNoThread(s.Store.Delete(ctx, caller.Tenant, caller.User, r.ConversationKey))
}
