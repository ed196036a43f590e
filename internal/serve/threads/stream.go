package threads

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/store"
)

const (
	// heartbeat is how often a stream shows that it is alive, and its key is checked again.
	heartbeat    = 15 * time.Second
	writeTimeout = 30 * time.Second
	streamPage   = 100
	// streamPageBytes is about all that a client who does not read can hold in memory.
	streamPageBytes = 64 << 10
)

// streamEvents sends a thread's log from a point on, and then follows it. It reads
// from the store, so a slow client holds up nobody and misses nothing.
func (s *service) streamEvents(w http.ResponseWriter, r *http.Request, caller api.Caller) error {
	query := r.URL.Query()
	watch := s.Store.Watch(query.Get("conversationKey"))
	defer watch.Close()
	row, err := s.find(r.Context(), caller, query.Get("conversationKey"))
	if err != nil {
		return err
	}
	after, err := strconv.ParseInt(cmp.Or(r.Header.Get("Last-Event-ID"), query.Get("afterSequence"), "0"), 10, 64)
	if err != nil || after < 0 || after > row.Sequence {
		return api.Invalid("Last-Event-ID or afterSequence must be the number of an event, from 0 to %d", row.Sequence)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no")

	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.serving, cancel)()
	// The response has begun, so a fault can only end it. The client resumes, and is told then.
	for err = send(w, []byte("retry: 1000\n\n")); err == nil; {
		row, after, err = s.streamFor(ctx, heartbeat, w, watch, row, after)
		if err == nil {
			_, err = api.Authenticate(s.Keys, r)
			err = cmp.Or(err, send(w, []byte(": alive\n\n")))
		}
	}
	return nil
}

// streamFor sends events for a while, and returns how far it has come.
func (s *service) streamFor(ctx context.Context, period time.Duration, w http.ResponseWriter, watch *store.Watch, row *store.Thread, after int64) (*store.Thread, int64, error) {
	beat, cancel := context.WithTimeout(ctx, period)
	defer cancel()
	for beat.Err() == nil {
		if after >= row.Sequence {
			if later, err := watch.After(beat, row); err == nil {
				row = later
			} else if beat.Err() == nil {
				return row, after, err
			}
			continue
		}
		events, err := s.Store.Events(ctx, row.ID, store.Selection{After: after, Through: row.Sequence, Limit: streamPage, Bytes: streamPageBytes})
		if err != nil || len(events) == 0 {
			return row, after, cmp.Or(err, store.ErrNotFound)
		}
		var frames bytes.Buffer
		for _, stored := range events {
			var head struct{ Type eventType }
			err = errors.Join(err, json.Unmarshal(stored.Data, &head))
			fmt.Fprintf(&frames, "id: %d\nevent: %s\ndata: %s\n\n", stored.Sequence, head.Type, stored.Data)
			after = stored.Sequence
		}
		if err != nil {
			return row, after, err
		}
		if err := send(w, frames.Bytes()); err != nil {
			return row, after, err
		}
	}
	return row, after, ctx.Err()
}

func send(w http.ResponseWriter, frames []byte) error {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
	if _, err := w.Write(frames); err != nil {
		return err
	}
	return control.Flush()
}
