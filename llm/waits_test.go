package llm_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/callflow/callflow/llm"
)

// inMemory is a server with no socket, so that the tests below can run on a fake clock.
type inMemory func(*http.Request) *http.Response

func (serve inMemory) RoundTrip(r *http.Request) (*http.Response, error) { return serve(r), nil }

func TestRetryAfter(t *testing.T) {
	for name, c := range map[string]struct {
		seconds  string
		patient  bool
		retryFor time.Duration
		waited   time.Duration // 0 if it gives up
	}{
		"short":                  {seconds: "2", waited: 2 * time.Second},
		"a caller waits":         {seconds: "60"},
		"a wide window":          {seconds: "60", retryFor: 2 * time.Minute, waited: time.Minute},
		"patient":                {seconds: "60", patient: true, waited: time.Minute},
		"patient, but too long":  {seconds: "100", patient: true},
		"patient, but no retry":  {seconds: "60", patient: true, retryFor: -1},
		"past half the deadline": {seconds: "200", retryFor: time.Hour},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			server := inMemory(func(*http.Request) *http.Response {
				if time.Since(began) == 0 {
					return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {c.seconds}}, Body: http.NoBody}
				}
				return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(words("Hi") + finish("stop")))}
			})
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
			defer cancel()
			request := hello()
			request.Patient = c.patient
			_, err := newClient(t, llm.Options{RetryFor: c.retryFor, HTTPClient: &http.Client{Transport: server}}).Complete(ctx, request, nil)
			if waited := time.Since(began); waited != c.waited || (err == nil) != (c.waited > 0) {
				t.Errorf("%s: %v after %s", name, err, waited)
			}
		})
	}
}

// dripping sends a delta every seven seconds, ten times, and then a reply.
func dripping(delta string) inMemory {
	return func(r *http.Request) *http.Response {
		body, w := io.Pipe()
		go func() {
			for range 10 {
				fmt.Fprintf(w, `data: {"choices":[{"delta":%s}]}`+"\n\n", delta)
				select {
				case <-time.After(7 * time.Second):
				case <-r.Context().Done():
					w.CloseWithError(r.Context().Err())
					return
				}
			}
			fmt.Fprint(w, words("Hi")+finish("stop"))
			w.Close()
		}()
		return &http.Response{StatusCode: http.StatusOK, Body: body}
	}
}

func TestOnlyProgressHoldsOffAStall(t *testing.T) {
	for delta, isProgress := range map[string]bool{
		`{}`:                                false,
		`{"role":"assistant","content":""}`: false,
		`{"content":null,"reasoning_content":"","reasoning":null,"reasoning_details":[]}`: false,
		`{"tool_calls":[{"index":0,"function":{"arguments":""}}]}`:                        false,
		`{"content":"a"}`:                       true,
		`{"reasoning_content":"hm"}`:            true,
		`{"reasoning":"hm"}`:                    true,
		`{"reasoning_details":[{"text":"hm"}]}`: true,
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			_, err := newClient(t, llm.Options{HTTPClient: &http.Client{Transport: dripping(delta)}}).Complete(t.Context(), hello(), ignore)
			want := "30s model main: the server sent nothing for 30s"
			if isProgress {
				want = "1m10s "
			}
			if got := fmt.Sprint(time.Since(began), " ", message(err)); got != want {
				t.Errorf("%s: got %s, want %s", delta, got, want)
			}
		})
	}
}
