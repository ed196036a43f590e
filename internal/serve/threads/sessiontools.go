package threads

import (
	"context"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/fair"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/calls"
	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/interpreter"
)

// sessionHost runs each session tool at most once for a thread, however often a request or a job is repeated.
func (s *service) sessionHost(f *flow.Flow, name string) interpreter.Host {
	return interpreter.Host{Model: s.Model, Tools: calls.Once(s.Store, s.Variables.Confine(s.Tools, f), name, server.Day)}
}

// newSession runs the pre-session tools first.
func (e *edit) newSession(options interpreter.Options) (*interpreter.Session, error) {
	f := e.s.Variables.Fix(e.flow)
	ctx := fair.WithTenant(context.WithoutCancel(e.ctx), e.row.Tenant)
	options, events, err := interpreter.BeforeCall(ctx, f, options, e.s.sessionHost(e.flow, "before "+e.row.ID))
	if err != nil {
		return nil, err
	}
	e.logSessionFailures(events)
	return interpreter.NewSession(f, options)
}

// conclude runs the post-session tools of a thread that its flow has ended.
func (s *service) conclude(ctx context.Context, row *store.Thread) error {
	f, err := s.flowOf(ctx, row.FlowVersion)
	if err != nil {
		return err
	}
	session, err := interpreter.Restore(s.Variables.Fix(f), row.Session)
	if err != nil {
		return err
	}
	events := interpreter.AfterCall(ctx, session, nil, s.sessionHost(f, "after "+row.ID))
	return s.record(ctx, row, func(e *edit) { e.logSessionFailures(events) })
}

func (e *edit) logSessionFailures(events []interpreter.Event) {
	for _, happened := range events {
		if happened.Kind == interpreter.EventToolError {
			e.log(event{Type: eventProblem, Error: &api.Error{Code: "session_tool_failed", Message: happened.Name + ": " + happened.Text}})
		}
	}
}
