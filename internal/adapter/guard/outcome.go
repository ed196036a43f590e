package guard

import (
	"context"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
)

const unknownOutcome = "; the outcome is unknown, and the action may have happened"

// UnknownOutcome adds to the reason for a failure that the tool may have run.
func UnknownOutcome(reason string) string {
	if strings.Contains(reason, unknownOutcome) {
		return reason
	}
	return reason + unknownOutcome
}

// A Delivery follows the requests of a context.
type Delivery struct{ dialled, connected atomic.Bool }

// Watch returns a context whose requests the Delivery follows.
func Watch(ctx context.Context) (context.Context, *Delivery) {
	d := &Delivery{}
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { d.dialled.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { d.connected.Store(true) },
	}), d
}

// Possible reports whether a request may have reached a server. It is false only
// if no connection came about, so it holds for a transport that does not tell.
func (d *Delivery) Possible() bool { return d.connected.Load() || !d.dialled.Load() }
