package llm_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/callflow/callflow/internal/testkit/llmtest"
	"github.com/callflow/callflow/llm"
	"github.com/callflow/callflow/nodes"
)

func newClient(t *testing.T, options llm.Options) *llm.Client {
	t.Helper()
	client, err := llm.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func hello() *nodes.ModelRequest {
	return &nodes.ModelRequest{Purpose: nodes.PurposeReply, Model: "main", Messages: []nodes.Message{{Role: "system", Content: "Greet."}}}
}

func ignore(string) {}

func TestRequestAndReply(t *testing.T) {
	calls := []nodes.FunctionCall{{ID: "x", Name: "go", Arguments: `{"to":"é"}`}, {ID: "y", Name: "go", Arguments: `{broken`}}
	server := llmtest.Script(t, llmtest.Reply{Text: "One moment.", Calls: calls})
	request := hello()
	request.Purpose = nodes.PurposeChoose
	request.Temperature = new(0.0)
	request.Functions = []nodes.Function{{Name: "go", Description: "Leave", Kind: nodes.FunctionEdge, To: "private"}}
	request.Messages = append(request.Messages,
		nodes.Message{Role: "assistant", Calls: []nodes.FunctionCall{{ID: "a", Name: "go", Arguments: "{oops"}}},
		nodes.Message{Role: "tool", CallID: "a"})

	reply, err := newClient(t, llm.Options{BaseURL: server.URL + "/", APIKey: "key\n"}).Complete(t.Context(), request, nil)
	want := nodes.ModelReply{Text: "One moment.", Calls: calls, Usage: nodes.Usage{Model: "main", InputTokens: 3, OutputTokens: 6}}
	if diff := cmp.Diff(want, reply); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	sent := server.Requests()[0]
	const body = `{"model":"main","messages":[{"role":"system","content":"Greet."},` +
		`{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"go","arguments":"{}"}}]},` +
		`{"role":"tool","content":"","tool_call_id":"a"}],"stream":true,` +
		`"tools":[{"type":"function","function":{"name":"go","description":"Leave","parameters":{"type":"object","properties":{}}}}],` +
		`"tool_choice":"required","stream_options":{"include_usage":true},"temperature":0}`
	if string(sent.Body) != body || sent.Header.Get("Authorization") != "Bearer key" {
		t.Errorf("sent %v %s\nwant %s", sent.Header, sent.Body, body)
	}
}

func TestModelName(t *testing.T) {
	server := llmtest.Func(t, func(r llmtest.Request) llmtest.Reply {
		if r.Forced || r.Temperature == nil || *r.Temperature != 0.3 {
			t.Errorf("sent %s", r.Body)
		}
		return llmtest.Say(r.Model)
	})
	for _, c := range []struct{ option, flow, want string }{
		{"", "gpt-4.1", "gpt-4.1"},
		{"local", "gpt-4.1", "local"},
		{"local", "", "local"},
		{"local", "mapped", "alias"},
		{"", "gpt-5", "gpt-5"},
		{"", "o3-mini", "o3-mini"},
	} {
		request := hello()
		request.Model = c.flow
		request.Temperature = new(0.3)
		request.Functions = []nodes.Function{{Name: "go"}}
		client := newClient(t, llm.Options{BaseURL: server.URL, Model: c.option, Models: map[string]string{"mapped": "alias"}})
		if reply, err := client.Complete(t.Context(), request, nil); reply.Text != c.want {
			t.Errorf("%+v: got %q, %v", c, reply.Text, err)
		}
	}
	_, err := newClient(t, llm.Options{BaseURL: server.URL}).Complete(t.Context(), &nodes.ModelRequest{}, nil)
	if err == nil || !strings.Contains(err.Error(), "no model is named") {
		t.Errorf("with no name: %v", err)
	}
}

func TestPinnedModelComesBeforeTheDefault(t *testing.T) {
	server := llmtest.Func(t, func(r llmtest.Request) llmtest.Reply { return llmtest.Say(r.Model) })
	client := newClient(t, llm.Options{BaseURL: server.URL, Model: "local", Models: map[string]string{"mapped": "alias"}})
	for pinned, want := range map[string]string{"chosen": "chosen", "mapped": "alias", "": "local"} {
		request := hello()
		request.Model = pinned
		request.Pinned = true
		if reply, err := client.Complete(t.Context(), request, nil); reply.Text != want {
			t.Errorf("%q: got %q, %v", pinned, reply.Text, err)
		}
	}
}

func TestExtraBody(t *testing.T) {
	server := llmtest.Script(t, llmtest.Say("Hi"))
	extra := map[string]any{"stream_options": nil, "temperature": 1, "a.b": map[string]bool{"c": false}, "7": "x"}
	request := hello()
	request.Temperature = new(0.0)
	if _, err := newClient(t, llm.Options{BaseURL: server.URL, ExtraBody: extra}).Complete(t.Context(), request, nil); err != nil {
		t.Fatal(err)
	}
	const want = `{"model":"main","messages":[{"role":"system","content":"Greet."}],"stream":true,"temperature":1,"7":"x","a.b":{"c":false}}`
	if got := string(server.Requests()[0].Body); got != want {
		t.Errorf("sent %s", got)
	}
	for name, value := range map[string]any{"messages": 1, "stream": nil, "": 1, "channel": make(chan int)} {
		if _, err := llm.New(llm.Options{ExtraBody: map[string]any{name: value}}); !strings.Contains(message(err), `"`+name+`"`) {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestFirstTokenIsPassedOnAtOnce(t *testing.T) {
	heard := make(chan struct{})
	server := llmtest.Script(t, llmtest.Reply{Text: "Hello there", Wait: heard})
	reply, err := newClient(t, llm.Options{BaseURL: server.URL}).Complete(t.Context(), hello(), func(text string) {
		if text == "Hello " {
			close(heard)
		}
	})
	if err != nil || reply.Text != "Hello there" {
		t.Errorf("got %q, %v", reply.Text, err)
	}
}

func TestRetriesAndFallback(t *testing.T) {
	type replies = []llmtest.Reply
	ok, busy := llmtest.Say("Hi"), llmtest.Reply{Status: 503, Text: "busy"}
	later := func(when string) llmtest.Reply {
		return llmtest.Reply{Status: 429, Header: http.Header{"Retry-After": {when}}}
	}
	cutCall := llmtest.Call("go", `{"a":1}`)
	cutCall.Cut = true
	for name, c := range map[string]struct {
		replies           replies
		models, text, err string
	}{
		"server error":        {replies{busy, {Status: 429}, ok}, "main main main", "Hi", ""},
		"attempts run out":    {replies{busy, busy, busy, busy, ok}, "main main main main spare", "Hi", ""},
		"wait too long":       {replies{later("3600"), ok}, "main spare", "Hi", ""},
		"wait until a date":   {replies{later("Fri, 01 Jan 2100 00:00:00 GMT"), ok}, "main spare", "Hi", ""},
		"unknown model":       {replies{{Status: 404}, ok}, "main spare", "Hi", ""},
		"cut in a call":       {replies{cutCall, ok}, "main main", "Hi", ""},
		"cut after text":      {replies{{Text: "Your total", Calls: cutCall.Calls, Cut: true}}, "main", "Your total", "model main: the reply was cut off"},
		"both fail, with key": {replies{{Status: 400, Text: "bad\nsk-secret"}, {Status: 401, Text: "sk-s**et"}}, "main spare", "", "model main: HTTP 400: bad ***; then model spare: HTTP 401: the API key is missing or was refused"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := llmtest.Script(t, c.replies...)
			client := newClient(t, llm.Options{BaseURL: server.URL, APIKey: "sk-secret", Fallback: "spare", RetryFor: time.Minute})
			reply, err := client.Complete(t.Context(), hello(), ignore)
			var models []string
			for _, r := range server.Requests() {
				models = append(models, r.Model)
			}
			if strings.Join(models, " ") != c.models || reply.Text != c.text || reply.Calls != nil || message(err) != c.err {
				t.Errorf("asked %v, got %+v, %v", models, reply, err)
			}
		})
	}
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestTimeLimits(t *testing.T) {
	t.Parallel()
	server := llmtest.Func(t, func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Wait: make(chan struct{})} })
	for want, options := range map[string]llm.Options{
		"model main: the server sent nothing for 50ms": {StallTimeout: 50 * time.Millisecond},
		"model main: the reply took more than 50ms":    {Timeout: 50 * time.Millisecond},
	} {
		options.BaseURL, options.RetryFor = server.URL, -1
		if _, err := newClient(t, options).Complete(t.Context(), hello(), ignore); message(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCancelKeepsWhatWasSaid(t *testing.T) {
	server := llmtest.Script(t, llmtest.Reply{Text: "Hello there", Wait: make(chan struct{})})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reply, err := newClient(t, llm.Options{BaseURL: server.URL, Fallback: "spare"}).Complete(ctx, hello(), func(string) { cancel() })
	if !errors.Is(err, context.Canceled) || reply.Text != "Hello " {
		t.Errorf("got %q, %v", reply.Text, err)
	}
}

func TestConnectionIsUsedAgain(t *testing.T) {
	server := llmtest.Script(t, llmtest.Say("a"), llmtest.Say("b"))
	client, reused := newClient(t, llm.Options{BaseURL: server.URL}), false
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{GotConn: func(c httptrace.GotConnInfo) { reused = c.Reused }})
	for _, want := range []bool{false, true} {
		if _, err := client.Complete(ctx, hello(), nil); err != nil || reused != want {
			t.Fatalf("reused: %v, want %v; %v", reused, want, err)
		}
	}
}

func TestBadBaseURL(t *testing.T) {
	for _, base := range []string{"localhost:11434", "ftp://host/v1", "http://", "http://host/v1?key=secret", "http://a b"} {
		if _, err := llm.New(llm.Options{BaseURL: base}); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", base, err)
		}
	}
}
