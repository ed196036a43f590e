package api_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/auth"
	"github.com/callflow/callflow/internal/testkit/apitest"
)

type echo struct {
	Text  string `json:"text,omitempty"`
	Count int    `json:"count,omitempty"`
	Items []echo `json:"items,omitempty"`
}

// anyKey takes each key as the name of its tenant.
type anyKey struct{}

func (anyKey) Check(_ context.Context, secret string) (auth.Key, error) {
	return auth.Key{Tenant: secret}, nil
}

func serve(t *testing.T, limits api.Limits, handle func(*echo) error) apitest.Client {
	mux := http.NewServeMux()
	gate := &api.Gate{Keys: anyKey{}, Limits: limits, Log: slog.New(slog.DiscardHandler)}
	route := api.Post("echo", "Echo", func(_ context.Context, _ api.Caller, r *echo) (*echo, error) { return r, handle(r) })
	if err := gate.Mount(mux, []api.Route{route}); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return apitest.Client{URL: server.URL, Key: "acme"}
}

func expect(t *testing.T, c apitest.Client, route, body string, status int, words string, header ...string) {
	t.Helper()
	reply, err := c.Post(t.Context(), route, body, header...)
	if err != nil || reply.Status != status || !strings.Contains(reply.Raw+reply.Text("error.message"), words) {
		t.Errorf("%.80q gave %v %d %s, want %d with %s", body, err, reply.Status, reply.Raw, status, words)
	}
}

func TestBodies(t *testing.T) {
	c := serve(t, api.Limits{}, func(*echo) error { return nil })
	expect(t, c, "echo", "", 200, "{}")
	expect(t, c, "echo", "\uFEFF{\r\n\"text\": \"é\", \"items\": null}\r\n", 200, `{"text":"é"}`)
	for body, words := range map[string]string{
		`{"text": "a",}`:                "remove the comma",
		`{"text": "a"} {}`:              "invalid_json",
		"{\"text\": \"\xff\"}":          "not UTF-8",
		`[]`:                            "the body must be an object",
		`{"text": "a", "text": "b"}`:    "text is given twice",
		`{"items": [{}, {"txet": ""}]}`: `"items[1].txet"; did you mean "text"?`,
		`{"count": "1"}`:                "count must be a number",
		`{"count": 1.5}`:                "count cannot be number 1.5",
		strings.Repeat(`{"items":[`, 500) + strings.Repeat("]}", 500): "invalid_json",
	} {
		expect(t, c, "echo", body, 400, words)
	}
	expect(t, c, "echo", `{"text":"`+strings.Repeat("x", api.MaxBody)+`"}`, 413, "body_too_large")
}

func TestEveryRefusalHasTheOneShape(t *testing.T) {
	c := serve(t, api.Limits{}, func(*echo) error { return errors.New("password hunter2") })
	expect(t, c, "echo", "", 500, `{"error":{"code":"internal","message":"the server could not finish the request; its log says why"}}`)
	expect(t, c, "ecko", "", 404, `did you mean "echo"?`)
	expect(t, c, "echo", "", 400, "must name one user", "X-On-Behalf-Of", "")
	expect(t, c, "echo", "", 400, "must name one user", "X-On-Behalf-Of", "a", "X-On-Behalf-Of", "b")
	response, err := c.Open(t.Context(), http.MethodGet, "echo", "")
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	if response.StatusCode != http.StatusMethodNotAllowed || response.Header.Get("Allow") != "POST" || response.Header.Get("Content-Type") != "application/json" {
		t.Errorf("GET gave %d %v", response.StatusCode, response.Header)
	}
}

func TestTheRateLimitIsEachTenantsOwn(t *testing.T) {
	c := serve(t, api.Limits{Rate: 1}, func(*echo) error { return nil })
	expect(t, c, "echo", "", 200, "")
	for tries := 0; ; tries++ {
		if reply, _ := c.Post(t.Context(), "echo", ""); reply.Status == 429 && reply.Text("error.code") == "rate_limited" {
			break
		} else if tries == 20 {
			t.Fatal("no request was refused")
		}
	}
	c.Key = "other"
	expect(t, c, "echo", "", 200, "")
}

func TestTheConcurrencyLimit(t *testing.T) {
	turn := make(chan struct{})
	c := serve(t, api.Limits{Concurrent: 1}, func(r *echo) error {
		if r.Text == "wait" {
			turn <- struct{}{}
			<-turn
		}
		return nil
	})
	go func() {
		expect(t, c, "echo", `{"text": "wait"}`, 200, "")
		close(turn)
	}()
	<-turn
	expect(t, c, "echo", "", 429, "too_many_concurrent_requests")
	expect(t, apitest.Client{URL: c.URL, Key: "other"}, "echo", "", 200, "")
	turn <- struct{}{}
	<-turn
	expect(t, c, "echo", "", 200, "")
}
