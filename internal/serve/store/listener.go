package store

import (
	"context"
	"database/sql"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
)

// A localDriver tells River of a job as soon as this process has committed it.
// River's own notices are polled for on SQLite and thinned out under load, and
// either would add to a turn's latency. Other replicas find the job by polling.
type localDriver struct {
	riverdriver.Driver[*sql.Tx]
	listener localListener
}

func (localDriver) SupportsListener() bool     { return true }
func (localDriver) SupportsListenNotify() bool { return false }

func (d localDriver) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return d.listener
}

type localListener struct{ ready chan struct{} }

func (l localListener) signal() {
	select {
	case l.ready <- struct{}{}:
	default:
	}
}

func (l localListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case <-l.ready:
		return &riverdriver.Notification{Topic: "river_insert", Payload: `{"queue":"` + river.QueueDefault + `"}`}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (localListener) Close(context.Context) error            { return nil }
func (localListener) Connect(context.Context) error          { return nil }
func (localListener) Listen(context.Context, string) error   { return nil }
func (localListener) Unlisten(context.Context, string) error { return nil }
func (localListener) Ping(context.Context) error             { return nil }
func (localListener) Schema() string                         { return "" }
func (localListener) SetAfterConnectExec(string)             {}
