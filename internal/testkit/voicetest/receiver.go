package voicetest

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// A Receiver takes webhooks on loopback.
type Receiver struct {
	URL string
	// Refuse is how many of the next ones get a 500.
	Refuse atomic.Int64

	mu     sync.Mutex
	byCall map[string][]Webhook
}

// A Webhook is one that was accepted.
type Webhook struct {
	Body      string `json:"body"`
	Signature string `json:"signature"`
	Path      string `json:"-"`
}

// Get returns a field of the body.
func (w Webhook) Get(path string) gjson.Result { return gjson.Get(w.Body, path) }

// NewReceiver returns one that lasts as long as the test.
func NewReceiver(t testing.TB) *Receiver {
	r := &Receiver{byCall: map[string][]Webhook{}}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

func (r *Receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil || r.Refuse.Add(-1) >= 0 {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	webhook := Webhook{string(body), request.Header.Get("X-Retell-Signature"), request.URL.Path}
	id := webhook.Get("call.call_id").Str
	r.mu.Lock()
	defer r.mu.Unlock()
	r.byCall[id] = append(r.byCall[id], webhook)
}

// Await returns a call's webhooks once there is one of the event, or ctx has ended. Of repeats in a row, one is left.
func (r *Receiver) Await(ctx context.Context, id, event string) []Webhook {
	for ; ; time.Sleep(20 * time.Millisecond) {
		r.mu.Lock()
		all := slices.Clone(r.byCall[id])
		r.mu.Unlock()
		if ctx.Err() != nil || slices.Contains(Events(all), event) {
			return slices.CompactFunc(all, func(a, b Webhook) bool { return a.Path == b.Path && a.Get("event").Str == b.Get("event").Str })
		}
	}
}

// Events returns the event of each webhook.
func Events(webhooks []Webhook) (events []string) {
	for _, w := range webhooks {
		events = append(events, w.Get("event").Str)
	}
	return events
}
