package tools_test

import (
	"compress/gzip"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/callflow/callflow/nodes"
	"github.com/callflow/callflow/tools"
)

func custom(endpoint nodes.Endpoint) *nodes.ToolCall {
	return &nodes.ToolCall{Kind: nodes.ToolCustom, Name: "lookup", Endpoint: &endpoint}
}

func signed(r *http.Request, body []byte) bool {
	var stamp int64
	var digest []byte
	if _, err := fmt.Sscanf(r.Header.Get("X-Retell-Signature"), "v=%d,d=%x", &stamp, &digest); err != nil {
		return false
	}
	mac := hmac.New(sha256.New, []byte("key"))
	fmt.Fprint(mac, string(body), stamp)
	return hmac.Equal(digest, mac.Sum(nil)) && time.Since(time.UnixMilli(stamp)).Abs() < 5*time.Minute
}

func TestCustomRequest(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, "\uFEFF%s %s %s [%s] [%s] %v", r.Method, r.RequestURI, r.Header.Get("X-Team"), r.Header.Get("Content-Type"), body, signed(r, body))
	})
	options := s.allowed()
	options.SigningKey = "key"
	conversation := open(t, options)
	for method, want := range map[string]string{
		"":       `POST /a?q=%C3%A9%20b&r=%26 eu [application/json] [{"n":1.1}] true`,
		"patch":  `PATCH /a?q=%C3%A9%20b&r=%26 eu [application/json] [{"n":1.1}] true`,
		"GET":    `GET /a?q=%C3%A9%20b&r=%26 eu [] [] true`,
		"DELETE": `DELETE /a?q=%C3%A9%20b&r=%26 eu [] [] true`,
	} {
		call := custom(nodes.Endpoint{URL: s.url + "/a?q=é b&r=%26", Method: method, Header: map[string]string{"x-team ": "eu", "": ""}, Body: []byte(`{"n": 1.10}`)})
		expect(t, conversation.Call(t.Context(), call), result{Text: want})
	}
}

func TestCustomOutcomes(t *testing.T) {
	status := func(code int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code); fmt.Fprint(w, body) }
	}
	for name, c := range map[string]struct {
		handler       http.HandlerFunc
		retries, hits int
		want          result
	}{
		"no content":        {status(204, ""), 2, 1, result{}},
		"no retry unasked":  {status(503, ""), 0, 1, result{Text: "HTTP 503", IsError: true}},
		"gateway":           {status(504, ""), 0, 1, result{Text: "HTTP 504" + unknown, IsError: true}},
		"any failure again": {status(404, "no such order\n"), 2, 3, result{Text: "HTTP 404: no such order", IsError: true}},
		"long error":        {status(500, strings.Repeat("é", 5000)), 0, 1, result{Text: "HTTP 500: " + strings.Repeat("é", 1000), IsError: true}},
		"dropped":           {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, 1, 2, result{Failure: "the server closed the connection before it had answered" + unknown}},
		"echo": {func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, r.RequestURI+" "+r.FormValue("token")+" hunter2 A1234", http.StatusForbidden)
		}, 0, 1, result{Text: "HTTP 403: /?*** *** *** A1234", IsError: true}},
		"too large once unpacked": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			defer packed.Close()
			_, _ = packed.Write(make([]byte, 4<<20+1))
		}, 2, 1, result{Failure: "the reply is larger than 4 MiB" + unknown}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serve(t, c.handler)
			header := map[string]string{"Authorization": "Bearer hunter2", "Accept-Encoding": "gzip"}
			call := custom(nodes.Endpoint{URL: s.url + "/?token=sesame&order=A1234", Header: header, Retries: c.retries})
			expect(t, open(t, s.allowed()).Call(t.Context(), call), c.want)
			if got := int(s.hits.Load()); got != c.hits {
				t.Errorf("%d requests, want %d", got, c.hits)
			}
		})
	}
}

func TestCustomTimeoutIsForEachAttempt(t *testing.T) {
	t.Parallel()
	stuck := make(chan bool, 1)
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/never" || len(stuck) == 0 && r.URL.Path == "/second" {
			if r.URL.Path == "/second" {
				stuck <- true
			}
			<-r.Context().Done()
		}
		fmt.Fprint(w, "ok")
	})
	conversation := open(t, s.allowed())
	call := custom(nodes.Endpoint{URL: s.url + "/never"})
	call.Timeout = 50 * time.Millisecond
	expect(t, conversation.Call(t.Context(), call), result{Failure: "timed out after 50ms" + unknown})
	call = custom(nodes.Endpoint{URL: s.url + "/second", Retries: 5})
	call.Timeout = 500 * time.Millisecond
	expect(t, conversation.Call(t.Context(), call), result{Text: "ok"})
}

func TestCustomOutcomeIsUnknownOnlyIfARequestWentOut(t *testing.T) {
	var once atomic.Bool
	s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if !once.Swap(true) {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(http.StatusConflict)
	})
	conversation := open(t, tools.Options{AllowHosts: []string{"127.0.0.1"}})
	expect(t, conversation.Call(t.Context(), custom(nodes.Endpoint{URL: s.url, Retries: 1})), result{Text: "HTTP 409" + unknown, IsError: true})
	closed := httptest.NewServer(nil)
	closed.Close()
	expect(t, conversation.Call(t.Context(), custom(nodes.Endpoint{URL: closed.URL})), result{Failure: "connection refused"})
}

func TestCustomIsNotReplayedOnAUsedConnection(t *testing.T) {
	for _, endpoint := range []nodes.Endpoint{
		{Method: "GET"},
		{Method: "DELETE"},
		{Method: "POST", Body: []byte("{}")},
		{Method: "POST", Body: []byte("{}"), Header: map[string]string{"idempotency-key": "1"}},
	} {
		s := serve(t, func(_ http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/drop" {
				panic(http.ErrAbortHandler)
			}
		})
		conversation := open(t, s.allowed())
		endpoint.URL = s.url
		expect(t, conversation.Call(t.Context(), custom(endpoint)), result{})
		endpoint.URL += "/drop"
		if got := conversation.Call(t.Context(), custom(endpoint)); got.Failure == "" || s.hits.Load() != 2 {
			t.Errorf("%+v: %d requests for two calls, and %+v", endpoint, s.hits.Load(), got)
		}
	}
}

func TestCustomRefusals(t *testing.T) {
	private := serve(t, func(http.ResponseWriter, *http.Request) {})
	front := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, private.url+"?token=sesame", http.StatusTemporaryRedirect)
	})
	for _, c := range []struct {
		options  tools.Options
		endpoint nodes.Endpoint
		want     string
	}{
		{tools.Options{}, nodes.Endpoint{URL: private.url + "?token=sesame", Retries: 5}, "--allow-host"},
		{tools.Options{}, nodes.Endpoint{URL: private.url + "?token=sesame", Method: "GET"}, "--allow-host"},
		{front.allowed(), nodes.Endpoint{URL: front.url}, "--allow-host"},
		{private.allowed(), nodes.Endpoint{URL: "YOUR_URL?token=sesame"}, "does not start with http"},
		{private.allowed(), nodes.Endpoint{URL: private.url, Header: map[string]string{"X-A": "sesame\r\nX-B: 1"}}, "X-A"},
	} {
		got := open(t, c.options).Call(t.Context(), custom(c.endpoint))
		if !strings.Contains(got.Failure, c.want) || strings.Contains(got.Failure, "sesame") || private.hits.Load() != 0 {
			t.Errorf("%+v: got %+v after %d requests, want %q", c.endpoint, got, private.hits.Load(), c.want)
		}
	}
}
