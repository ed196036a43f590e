package mcpnode_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/callflow/callflow/nodes"
)

func TestHandshakeReuseAndGoodbye(t *testing.T) {
	f := newFake(t, nil)
	endpoint := nodes.Endpoint{URL: f.URL + "/mcp?region=eu west", Header: map[string]string{"authorization": "Bearer abc", "accept": "text/html"}}
	client := newClient(t)
	tools := client.Open(nil)
	tools.Call(t.Context(), toolCall(endpoint, "get_order", `{"id":9223372036854775807,"zip":"05467","price":1.10}`))
	tools.Call(t.Context(), toolCall(endpoint, "no_arguments", ""))
	tools.Close()
	client.Flush(t.Context())

	var got []string
	for _, x := range f.requests("") {
		got = append(got, strings.Join([]string{x.Method, x.session(), x.http.Header.Get("Mcp-Protocol-Version")}, " "))
		if header := x.http.Header; header.Get("Accept") != "application/json, text/event-stream" ||
			header.Get("Authorization") != "Bearer abc" || x.http.RequestURI != "/mcp?region=eu%20west" {
			t.Errorf("%s went to %s with %v", x.Method, x.http.RequestURI, header)
		}
	}
	want := []string{"initialize  ", "notifications/initialized s1 2025-06-18", "tools/call s1 2025-06-18", "tools/call s1 2025-06-18", "DELETE s1 2025-06-18"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	for i, want := range map[int]string{
		0: `"protocolVersion":"2025-06-18"`,
		2: `{"arguments":{"id":9223372036854775807,"zip":"05467","price":1.10},"name":"get_order"}`,
		3: `{"arguments":{},"name":"no_arguments"}`,
	} {
		if got := string(f.requests("")[i].Params); !strings.Contains(got, want) {
			t.Errorf("sent %s, want %s", got, want)
		}
	}
	if got := call(t, tools, endpoint); got.Failure != "the conversation has ended" {
		t.Errorf("after Close: %+v", got)
	}
}

func TestASessionBelongsToOneCallURLAndHeaderSet(t *testing.T) {
	f := newFake(t, nil)
	client := newClient(t)
	first, second := client.Open(nil), client.Open(nil)
	defer first.Close()
	defer second.Close()
	as := func(user string) nodes.Endpoint {
		return nodes.Endpoint{URL: f.URL, Header: map[string]string{"X-User": user}}
	}
	got := []string{
		call(t, first, as("ann")).Text, call(t, first, as("bob")).Text, call(t, first, as("ann")).Text,
		call(t, first, nodes.Endpoint{URL: f.URL + "?a=1", Header: as("ann").Header}).Text, call(t, second, as("ann")).Text,
	}
	if diff := cmp.Diff([]string{"s1", "s2", "s1", "s3", "s4"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestExpiredSession(t *testing.T) {
	rpcError := func(code int, message string) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`, code, message)
	}
	for _, test := range []struct {
		status  int
		body    string
		expired bool
	}{
		{404, "", true},
		{404, rpcError(-32001, "Session not found"), true},
		{400, rpcError(-32000, "Bad Request: No valid session ID provided"), true},
		{400, rpcError(-32000, "Bad Request: Server not initialized"), true},
		{400, "Invalid session ID", true},
		// The tool may have run.
		{404, rpcError(-32602, "no such order"), false},
		{400, rpcError(-32603, "invalid session"), false},
		{400, "the yoga session is not found", false},
		{500, "session expired", false},
		{503, "", false},
	} {
		t.Run(fmt.Sprint(test.status, " ", test.body), func(t *testing.T) {
			f := newFake(t, answers{"tools/call": func(x *exchange) {
				if x.session() == "s1" {
					x.send(test.status, "application/json", test.body)
				} else {
					x.result(textResult("ran"))
				}
			}})
			got := call(t, open(t), f.endpoint())
			if sent := len(f.requests("tools/call")); test.expired && (got.Text != "ran" || sent != 2) || !test.expired && (got.Failure == "" || sent != 1) {
				t.Errorf("got %+v after %d requests", got, sent)
			}
		})
	}
}

func TestSessionIsStartedAgainOnlyOnce(t *testing.T) {
	f := newFake(t, answers{"tools/call": func(x *exchange) { x.WriteHeader(http.StatusNotFound) }})
	if got := call(t, open(t), f.endpoint()); got.Failure != "HTTP 404 Not Found" || f.sessions.Load() != 2 {
		t.Errorf("got %+v after %d sessions", got, f.sessions.Load())
	}
}

func TestCallsAtOnceShareTheNewSession(t *testing.T) {
	var runs atomic.Int64
	f := newFake(t, answers{"tools/call": func(x *exchange) {
		if x.session() == "s1" {
			x.WriteHeader(http.StatusNotFound)
			return
		}
		runs.Add(1)
		x.result(textResult(x.session()))
	}})
	tools := open(t)
	var calls sync.WaitGroup
	for range 20 {
		calls.Go(func() {
			if got := call(t, tools, f.endpoint()); got.Text != "s2" {
				t.Errorf("got %+v", got)
			}
		})
	}
	calls.Wait()
	if runs.Load() != 20 {
		t.Errorf("20 calls ran %d times", runs.Load())
	}
}

func TestNothingThatMayHaveRunIsRepeated(t *testing.T) {
	for name, answer := range map[string]func(*exchange){
		"the connection breaks":              func(*exchange) { panic(http.ErrAbortHandler) },
		"the session ends before the result": func(x *exchange) { x.stream("id: 1\nretry: 10\ndata:\n\n") },
	} {
		for _, header := range []map[string]string{nil, {"Idempotency-Key": "1"}} {
			f := newFake(t, answers{"tools/call": answer, "GET": func(x *exchange) { x.WriteHeader(http.StatusNotFound) }})
			got := call(t, open(t), nodes.Endpoint{URL: f.URL, Header: header})
			if sent := len(f.requests("tools/call")); got.Failure == "" || sent != 1 {
				t.Errorf("%s, header %v: got %+v after %d requests", name, header, got, sent)
			}
		}
	}
}

func TestAWarmCallIsOneRequestOnAPooledConnection(t *testing.T) {
	for name, answer := range map[string]func(*exchange){
		"JSON":   func(x *exchange) { x.result(textResult("ok")) },
		"stream": func(x *exchange) { x.stream("data: " + x.response(textResult("ok")) + "\n\n"); x.flush() },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t, answers{"tools/call": answer})
			tools := open(t, f.endpoint())
			f.await(t, "notifications/initialized", 1)
			const calls = 50
			for range calls {
				if got := call(t, tools, f.endpoint()); got.Text != "ok" {
					t.Fatalf("got %+v", got)
				}
				time.Sleep(time.Millisecond)
			}
			// A call that starts before the last reply has quite ended takes another connection.
			if requests, connections := len(f.requests("")), f.connections.Load(); requests != 2+calls || connections > calls/5 {
				t.Errorf("%d calls took %d requests on %d connections", calls, requests, connections)
			}
		})
	}
}

func TestABadWarmUpDoesNotFailTheCall(t *testing.T) {
	for name, trouble := range map[string]func(*exchange){
		"fails": func(x *exchange) { x.WriteHeader(http.StatusServiceUnavailable) },
		"hangs": (*exchange).hang,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var tries atomic.Int64
			working := &fake{}
			f := newFake(t, answers{"initialize": func(x *exchange) {
				if tries.Add(1) == 1 {
					trouble(x)
				} else {
					working.answer(x)
				}
			}})
			tools := open(t, f.endpoint(), nodes.Endpoint{URL: "YOUR_URL"})
			f.await(t, "initialize", 1)
			if got := call(t, tools, f.endpoint()); got.Text != "s1" {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestTheServerIsToldWhenNobodyWaits(t *testing.T) {
	for _, want := range []string{"timed out after 1s", "cancelled", "the conversation has ended"} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			f := newFake(t, answers{"tools/call": (*exchange).hang})
			tools := open(t, f.endpoint())
			f.await(t, "notifications/initialized", 1)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			slow, done := toolCall(f.endpoint(), "slow", "{}"), make(chan nodes.ToolResult)
			if strings.HasPrefix(want, "timed out") {
				slow.Timeout = time.Second
			}
			go func() { done <- tools.Call(ctx, slow) }()
			sent := f.await(t, "tools/call", 1)[0]
			switch want {
			case "cancelled":
				cancel()
			case "the conversation has ended":
				tools.Close()
			}
			if got := <-done; got.Failure != want+unknown {
				t.Errorf("got %+v", got)
			}
			if notice := f.await(t, "notifications/cancelled", 1)[0]; !strings.Contains(string(notice.Params), `"requestId":`+string(sent.ID)) {
				t.Errorf("request %s was cancelled with %s", sent.ID, notice.Params)
			}
		})
	}
}

func TestCloseDoesNotWaitForTheServer(t *testing.T) {
	closed, abandoned := make(chan struct{}), make(chan bool, 1)
	f := newFake(t, answers{"DELETE": func(x *exchange) {
		select {
		case <-closed:
		case <-x.http.Context().Done():
		}
		abandoned <- x.http.Context().Err() != nil
	}})
	tools := open(t)
	call(t, tools, f.endpoint())
	tools.Close()
	f.await(t, "DELETE", 1)
	close(closed)
	if <-abandoned {
		t.Error("Close returned only once its request had timed out")
	}
}

func TestTwoThousandConversationsShareOneClient(t *testing.T) {
	const count = 2000
	f := newFake(t, answers{"tools/call": func(x *exchange) { x.result(textResult(x.http.Header.Get("X-Call") + string(x.Params))) }})
	client := newClient(t)
	var conversations, allOpen sync.WaitGroup
	allOpen.Add(count)
	inFlight := make(chan struct{}, 50) // keeps within any limit on open files
	for i := range count {
		conversations.Go(func() {
			endpoint := nodes.Endpoint{URL: f.URL, Header: map[string]string{"X-Call": fmt.Sprint(i)}}
			inFlight <- struct{}{}
			tools := client.Open([]nodes.Endpoint{endpoint})
			t.Cleanup(func() { tools.Close(); client.Flush(context.Background()) })
			turn := func(n int) {
				got := tools.Call(t.Context(), toolCall(endpoint, "t", fmt.Sprintf(`{"n":%d}`, n)))
				if want := fmt.Sprintf(`%d{"arguments":{"n":%d},"name":"t"}`, i, n); got.Text != want {
					t.Errorf("got %+v, want %s", got, want)
				}
			}
			turn(1)
			<-inFlight
			allOpen.Done()
			allOpen.Wait()
			inFlight <- struct{}{}
			turn(2)
			<-inFlight
		})
	}
	conversations.Wait()
	if got := len(f.requests("tools/call")); got != 2*count || f.connections.Load() > count {
		t.Errorf("%d calls on %d connections", got, f.connections.Load())
	}
}
