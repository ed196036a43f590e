package threads

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/drive/nomodel"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/connectedapps"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// The tasks of jobs. A job may run twice, or late, so each one first checks that
// the thread still wants it.
const (
	taskAsk      = "ask"      // ID is the session's id of the request
	taskCall     = "call"     // ID is the session's id of the call
	taskDiscover = "discover" // ID is the last event before the run
	taskExpire   = "expire"
	taskConclude = "conclude"
)

const (
	modelTimeout = 5 * time.Minute
	// longestCall is the most that a server's own timeout can be.
	longestCall = 10 * time.Minute
	// jobMargin is the time that a job has to store its outcome.
	jobMargin = time.Minute
	// maxAsks stops a request that the server never survives.
	maxAsks = 10
	// maxOffered is the session's limit on a host's tools.
	maxOffered = 500

	unknownOutcome = "the server stopped while the tool was running; the outcome is unknown, and the call was not repeated"
)

// timeoutOf is a backstop above the tool's own timeout and retries.
func timeoutOf(request *nodes.ToolCall) time.Duration {
	attempts := 1
	if request.Endpoint != nil {
		attempts += request.Endpoint.Retries
	}
	return (cmp.Or(request.Timeout, longestCall) + jobMargin) * time.Duration(attempts)
}

func (s *service) work(ctx context.Context, job store.Job, attempt int) error {
	row, err := s.Store.Load(ctx, job.Thread)
	if err == nil {
		switch job.Task {
		case taskAsk:
			err = s.ask(ctx, row, job.ID, attempt)
		case taskCall:
			err = s.call(ctx, row, job.ID)
		case taskDiscover:
			err = s.discover(ctx, row, int64(job.ID))
		case taskConclude:
			err = s.conclude(ctx, row)
		case taskExpire:
			_, err = s.update(ctx, row, nil)
		default:
			err = fmt.Errorf("the task %q is from a newer callflow", job.Task)
		}
	}
	if errors.Is(err, store.ErrNotFound) { // the thread has been deleted
		return nil
	}
	return err
}

// record stores what a job has learnt, however long the database is out, and even during
// a shutdown: for a tool, it cannot be learnt again. The job's own time limit does not apply.
func (s *service) record(ctx context.Context, row *store.Thread, change func(*edit)) error {
	ctx = context.WithoutCancel(ctx)
	for since := time.Now(); ; {
		_, err := s.update(ctx, row, func(e *edit) error { change(e); return nil })
		if !s.Store.Reachable() {
			since = time.Now()
		}
		if err == nil || errors.Is(err, store.ErrNotFound) || time.Since(since) > jobMargin {
			return err
		}
		select {
		case <-s.lasting.Done():
			return err
		case <-time.After(time.Second):
		}
	}
}

func pending(session *interpreter.Session, id int) (interpreter.Effect, error) {
	if effect := drive.Find(session.Pending(), id); effect.ID != 0 {
		return effect, nil
	}
	return interpreter.Effect{}, fmt.Errorf("the session does not wait for effect %d", id)
}

func (s *service) ask(ctx context.Context, row *store.Thread, id, attempt int) error {
	t, err := decodeState(row)
	if err != nil || t.Asking != id {
		return err
	}
	session, request, err := s.question(ctx, t)
	if err != nil {
		return err
	}
	var reply nodes.ModelReply
	switch {
	case attempt > maxAsks:
		err = fmt.Errorf("the request was cut short %d times", maxAsks)
	case s.Model != nil:
		reply, err = s.complete(ctx, t, session, request)
	case row.Agent == "":
		err = errors.New("the server has no model; start it with --model")
	default:
		reply = nomodel.Reply(request)
	}
	if err != nil && ctx.Err() != nil { // a shutdown: the next attempt asks again
		return err
	}
	return s.record(ctx, row, func(e *edit) {
		if e.Asking != id || !e.restore() {
			return
		}
		answer := interpreter.Input{Kind: interpreter.InputModel, ID: id, Reply: reply}
		if err != nil {
			answer.Failure = err.Error()
			if request.Purpose != nodes.PurposeAnnounce {
				e.Run.Error = &api.Error{Code: "model_failed", Message: e.session.Redact(answer.Failure)}
			}
		}
		e.Asking = 0
		e.step(answer)
	})
}

// question returns the thread's session, and what it wants to ask.
func (s *service) question(ctx context.Context, t *snapshot) (*interpreter.Session, *nodes.ModelRequest, error) {
	f, err := s.flowOf(ctx, t.row.FlowVersion)
	if prompt := t.Run.Config.SystemPrompt; t.row.Agent == "" && prompt != nil {
		f, err = assistant(*prompt)
	}
	if err != nil {
		return nil, nil, err
	}
	session, err := interpreter.Restore(s.Variables.Fix(f), t.row.Session)
	if err != nil {
		return nil, nil, err
	}
	effect, err := pending(session, t.Asking)
	return session, effect.Request, err
}

// A runModel is the server's model with one run's settings.
type runModel struct {
	inner       nodes.Model
	name        *string
	temperature *float64
}

func (m runModel) Complete(ctx context.Context, request *nodes.ModelRequest, _ func(string)) (nodes.ModelReply, error) {
	own := *request
	if m.name != nil && *m.name != "" {
		own.Model = *m.name
		own.Pinned = true
	}
	own.Patient = true
	own.Temperature = cmp.Or(m.temperature, own.Temperature)
	return m.inner.Complete(ctx, &own, nil)
}

// complete asks the model, and gives up as soon as the thread wants no answer.
func (s *service) complete(ctx context.Context, t *snapshot, session *interpreter.Session, request *nodes.ModelRequest) (nodes.ModelReply, error) {
	ctx, cancel := context.WithTimeout(ctx, modelTimeout)
	defer cancel()
	watch := s.Store.Watch(t.row.ID)
	go func() {
		defer watch.Close()
		_, err := until(ctx, watch, t, func(later *snapshot) bool { return later.Asking != t.Asking })
		if err == nil || errors.Is(err, store.ErrNotFound) {
			cancel()
		}
	}()
	kept, release := s.sessions.use(t.row.ID)
	defer release()
	return kept.asker.Ask(ctx, runModel{s.Model, t.Run.Config.Model, t.Run.Config.Temperature}, session, request, nil)
}

func (s *service) call(ctx context.Context, row *store.Thread, id int) error {
	var (
		effect interpreter.Effect
		sent   call
		f      *flow.Flow
	)
	t, err := s.update(ctx, row, func(e *edit) (err error) {
		effect = interpreter.Effect{}
		switch c := e.callOf(id); {
		case c == nil || c.Stage == stageClient || c.Stage == stageApproval || !e.restore():
		case c.Stage == stageSent:
			e.finishCall(id, nodes.ToolResult{Failure: unknownOutcome})
		default:
			sent, f = *c, e.flow
			if c.Stage == stageReady {
				c.Stage, e.changed = stageSent, true
			}
			effect, err = pending(e.session, id)
			if err == nil && effect.Call.Kind == nodes.ToolAgentSwap { // it acts on the thread alone, so in this commit
				e.swap(id, effect.Call)
				effect = interpreter.Effect{}
			}
		}
		return err
	})
	if err != nil || effect.Call == nil {
		return err
	}
	result := s.carryOut(ctx, row, f, sent, effect.Call)
	if ctx.Err() != nil && result.Failure != "" {
		if sent.Stage == stageDescribe {
			return ctx.Err()
		}
		result = nodes.ToolResult{Failure: unknownOutcome}
	}
	return s.record(ctx, t.row, func(e *edit) {
		// After a swap, the next agent counts its calls anew.
		if c := e.callOf(id); c != nil && c.Shown.ID == sent.Shown.ID {
			e.finishCall(id, result)
		}
	})
}

func (s *service) carryOut(ctx context.Context, row *store.Thread, f *flow.Flow, c call, request *nodes.ToolCall) nodes.ToolResult {
	if request.Kind.OnLine() {
		return nodes.ToolResult{Failure: "a thread has no phone line for " + string(request.Kind)}
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	kept, release := s.sessions.use(row.ID)
	defer release()
	tools := s.sessions.toolsOf(kept)
	if c.Remote != "" {
		return s.platform.Call(ctx, tools, ownerOf(row), c.Shown.ServerID, c.Remote, request.Arguments)
	}
	return s.Knowledge.Tools(s.Variables.ConfineTools(tools, f), s.Agents.PathOf(row.Agent)).Call(ctx, request)
}

func ownerOf(row *store.Thread) api.Caller { return api.Caller{Tenant: row.Tenant, User: row.User} }

// discover lists the tools of the run's servers, and then lets the turn begin.
func (s *service) discover(ctx context.Context, row *store.Thread, runAfter int64) error {
	wanted := func(t *snapshot) bool { return t.Run.Discovering && t.Run.Paused == runAfter }
	t, err := decodeState(row)
	if err != nil || !wanted(t) {
		return err
	}
	taken, err := s.toolNames(ctx, t)
	if err != nil {
		return err
	}
	tools, failures := s.platform.Discover(ctx, ownerOf(row), t.Run.Config.MCPServerIDs, taken)
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	if room := maxOffered - len(t.Run.Config.ClientTools); len(tools) > room {
		failures = append(failures, connectedapps.Failure{ServerID: tools[room].ServerID, Message: fmt.Sprintf("only the first %d tools are offered", room)})
		tools = tools[:room]
	}
	return s.record(ctx, row, func(e *edit) {
		if !wanted(e.snapshot) || !e.restore() {
			return
		}
		var offered []interpreter.OfferedTool
		for _, tool := range tools {
			e.Run.Tools = append(e.Run.Tools, discoveredTool{tool.ServerID, tool.Alias, tool.Name, tool.NeedsApproval})
			offered = append(offered, interpreter.OfferedTool{Kind: nodes.ToolHost, Name: tool.Alias, Description: tool.Description, Parameters: tool.InputSchema})
		}
		for _, failure := range failures {
			e.log(event{Type: eventProblem, Error: &api.Error{Code: "discovery_failed", Message: e.session.Redact(failure.ServerID + ": " + failure.Message)}})
		}
		e.log(event{Type: eventToolsDiscovered, Tools: e.Run.Tools})
		e.deliver(offered)
	})
}

// toolNames returns the names that a discovered tool must not take.
func (s *service) toolNames(ctx context.Context, t *snapshot) (names []string, err error) {
	f, err := s.flowOf(ctx, t.row.FlowVersion)
	if err != nil {
		return nil, err
	}
	for _, node := range graph.Of(f).Nodes {
		for _, tool := range node.Tools {
			names = append(names, tool.Name)
		}
	}
	for _, tool := range t.Run.Config.ClientTools {
		names = append(names, tool.Name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
