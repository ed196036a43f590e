// Package threads is the durable thread API, one more driver of interpreter.Session.
//
// Nothing about a thread lives only in memory. Each change to it is an edit: load
// it, step its session, and store the new state, the events and a job for every
// effect in one transaction, which fails if someone else got there first. A job
// asks the model or calls a tool, and makes the next edit. So any replica can
// serve any request, and a thread that waits for its client is just a row.
package threads

import (
	"context"
	"net/http"
	"reflect"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/connectedapps"
	"github.com/callflow/callflow/internal/serve/server"
)

// A service runs the threads of one process.
type service struct {
	*server.Env
	Options
	platform *connectedapps.Platform
	sessions toolSessions
	runs     *prometheus.HistogramVec
	// serving ends when waits and streams must.
	serving context.Context
	stop    context.CancelFunc
	// lasting ends when the drain has run out of time.
	lasting context.Context
	giveUp  context.CancelFunc
}

// drain finishes the jobs under way, until ctx ends, and then ends all waits and
// streams. Their runs go on at another replica, or after a restart.
func (s *service) drain(ctx context.Context) {
	defer context.AfterFunc(ctx, s.giveUp)()
	s.Store.Drain(ctx)
	s.stop()
	s.sessions.closeAll()
}

// routes returns the whole API, the platform's routes included.
func (s *service) routes() []api.Route {
	return append([]api.Route{
		idempotent(api.Post("create-thread", "Create a thread, and wait for a flow's opening words", s.createThread)),
		idempotent(api.Post("send-message", "Send a message", atOnce(s, s.sendMessage))),
		idempotent(api.Post("send-message-sync", "Send a message, and wait until its run pauses or ends", patiently(s, s.sendMessage))),
		api.Post("list-pending-client-tools", "List the calls that wait for the client", s.listClientTools),
		api.Post("submit-client-tool-results", "Submit the results of client tools", atOnce(s, s.submitResults)),
		api.Post("submit-client-tool-results-sync", "Submit the results of client tools, and wait", patiently(s, s.submitResults)),
		api.Post("list-pending-approvals", "List the calls that wait for approval", s.listApprovals),
		api.Post("submit-tool-approvals", "Approve or deny calls", atOnce(s, s.submitApprovals)),
		api.Post("submit-tool-approvals-sync", "Approve or deny calls, and wait", patiently(s, s.submitApprovals)),
		api.Post("conversation-state", "Read a thread, one of its runs and its messages", s.conversationState),
		api.Post("update-settings", "Change a thread's defaults, settings or variables", s.updateSettings),
		api.Post("cancel-run", "Cancel a run", s.cancelRun),
		api.Post("list-threads", "List the caller's threads, newest first", s.listThreads),
		api.Post("delete-thread", "Delete a thread with all its messages", s.deleteThread),
		{
			Method: http.MethodGet, Path: api.Prefix + "stream-events", Summary: "Follow a thread's events",
			Query: []string{"conversationKey", "afterSequence"}, Response: reflect.TypeFor[event](), Stream: true, Handle: s.streamEvents,
		},
	}, s.platform.Routes()...)
}
