package llm_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/llm"
)

// A pace is when a model sends its name, which is its whole reply, and when it finishes. Less than zero is an error.
type pace struct{ first, last time.Duration }

func pacedModels(paces map[string]pace, asked *atomic.Int32) *http.Client {
	return &http.Client{Transport: inMemory(func(r *http.Request) *http.Response {
		var request struct{ Model string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		asked.Add(1)
		p := paces[request.Model]
		if p.first < 0 {
			time.Sleep(-p.first)
			return &http.Response{StatusCode: http.StatusForbidden, Body: http.NoBody}
		}
		body, w := io.Pipe()
		go func() {
			for i, data := range []string{words(request.Model), finish("stop")} {
				select {
				case <-time.After([]time.Duration{p.first, p.last - p.first}[i]):
					_, _ = io.WriteString(w, data)
				case <-r.Context().Done():
				}
			}
			w.CloseWithError(r.Context().Err())
		}()
		return &http.Response{StatusCode: http.StatusOK, Body: body}
	})}
}

func TestASilentModelIsRacedAgainstTheFallback(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		main, spare pace
		after       time.Duration
		want        string
		took        time.Duration
		asked       int32
	}{
		"quick":                {pace{s, s}, pace{0, 0}, 2 * s, "main", s, 1},
		"slow but begun":       {pace{s, 9 * s}, pace{0, 0}, 2 * s, "main", 9 * s, 1},
		"silent":               {pace{9 * s, 9 * s}, pace{s, s}, 2 * s, "spare", 3 * s, 2},
		"late, and yet first":  {pace{3 * s, 9 * s}, pace{2 * s, 2 * s}, 2 * s, "main", 9 * s, 2},
		"the fallback fails":   {pace{9 * s, 9 * s}, pace{first: -s}, 2 * s, "main", 9 * s, 2},
		"fails during a race":  {pace{first: -3 * s}, pace{5 * s, 5 * s}, 2 * s, "spare", 7 * s, 2},
		"fails before a race":  {pace{first: -s}, pace{3 * s, 3 * s}, 2 * s, "spare", 4 * s, 2},
		"racing is turned off": {pace{9 * s, 9 * s}, pace{0, 0}, -1, "main", 9 * s, 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var asked atomic.Int32
				models := pacedModels(map[string]pace{"main": c.main, "spare": c.spare}, &asked)
				client, err := llm.New(llm.Options{Model: "main", Fallback: "spare", FallbackAfter: c.after, HTTPClient: models})
				testkit.Must(t, err)
				began, said := time.Now(), ""
				reply, err := client.Complete(t.Context(), hello(), func(text string) { said += text })
				testkit.Must(t, err)
				testkit.Equal(t, []any{said, reply.Text, time.Since(began), asked.Load()}, []any{c.want, c.want, c.took, c.asked})
			})
		})
	}
}

func TestAGuessYieldsToARateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asked := 0
		server := inMemory(func(*http.Request) *http.Response {
			asked++
			if asked == 1 {
				return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"20"}}, Body: http.NoBody}
			}
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(words("Hi") + finish("stop")))}
		})
		client := newClient(t, llm.Options{Fallback: "spare", RetryFor: time.Minute, HTTPClient: &http.Client{Transport: server}})
		succeeds := func(speculative bool) bool {
			request := hello()
			request.Speculative = speculative
			_, err := client.Complete(t.Context(), request, nil)
			return err == nil
		}
		testkit.Equal(t, []any{succeeds(true), succeeds(true), asked}, []any{false, false, 1})
		testkit.Equal(t, succeeds(false), true)
		time.Sleep(20 * time.Second)
		testkit.Equal(t, succeeds(true), true)
	})
}
