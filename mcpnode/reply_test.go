package mcpnode_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/callflow/callflow/mcpnode"
	"github.com/callflow/callflow/nodes"
)

const unknown = "; the outcome is unknown, and the action may have happened"

func TestResults(t *testing.T) {
	const big = `{"id":9223372036854775807,"total":1.10,"zip":"05467"}`
	for result, want := range map[string]nodes.ToolResult{
		`{"content":[{"type":"text","text":"a"},{"type":"image","data":"AA=="},{"type":"new_kind"},{"type":"text","text":"b"}]}`: {Text: "a\nb", Blocks: []string{"a", "b"}},
		`{"content":[{"type":"text","text":"a"},{"type":"resource","resource":{"text":"b"}}]}`:                                   {Text: "a", Blocks: []string{"a", "b"}},
		`{"content":[{"type":"resource","resource":{"mimeType":"application/json","blob":"e30="}}]}`:                             {Text: "{}"},
		`{"content":[{"type":"resource","resource":{"mimeType":"application/pdf","blob":"e30="}}]}`:                              {},
		`{"resultType":"input_required"}`:                                                   {Failure: `the tool has not finished, and callflow cannot go on from "input_required"` + unknown},
		`{"content":[],"structuredContent":` + big + `}`:                                    {Structured: json.RawMessage(big)},
		`{"content":[{"type":"text","text":"no"}],"isError":true,"structuredContent":null}`: {Text: "no", IsError: true},
	} {
		for form, answer := range map[string]func(*exchange){
			"JSON":             func(x *exchange) { x.send(200, "application/json; charset=utf-8", x.response(result)) },
			"stream":           func(x *exchange) { x.stream("event: message\ndata: " + x.response(result) + "\n\n") },
			"BOM and CRLF":     func(x *exchange) { x.stream("\uFEFFdata:" + x.response(result) + "\r\n\r\n") },
			"no last line end": func(x *exchange) { x.stream("data: " + x.response(result)) },
			"several lines":    func(x *exchange) { x.stream("data: {\ndata: " + x.response(result)[1:] + "\n\n") },
			"noise first": func(x *exchange) {
				x.stream(": hello\n\ndata: junk\n\n" + `data: {"jsonrpc":"2.0","method":"notifications/progress"}` + "\n\ndata: " + x.response(result) + "\n\n")
			},
			"repeated for ever": func(x *exchange) { x.stream(""); x.forever("data: "+x.response(result)+"\n\n", time.Millisecond) },
		} {
			f := newFake(t, answers{"tools/call": answer})
			if diff := cmp.Diff(want, call(t, open(t), f.endpoint())); diff != "" {
				t.Errorf("%s as %s:\n%s", result, form, diff)
			}
		}
	}
}

func TestABrokenStreamIsResumed(t *testing.T) {
	f := newFake(t, answers{
		"tools/call": func(x *exchange) { x.stream("id: e7\nretry: 10\ndata:\n\n") },
		"GET": func(x *exchange) {
			x.ID = json.RawMessage("2")
			x.stream("data: " + x.response(textResult(x.http.Header.Get("Last-Event-Id"))) + "\n\n")
		},
	})
	if got := call(t, open(t), f.endpoint()); got.Text != "e7" || len(f.requests("tools/call")) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestTheServersRequestsAreAnswered(t *testing.T) {
	replies := make(chan string)
	f := newFake(t, answers{
		"POST": func(x *exchange) { replies <- string(x.ID) + string(x.Result) },
		"tools/call": func(x *exchange) {
			x.stream("")
			var got []string
			for _, method := range []string{"ping", "sampling/createMessage"} {
				fmt.Fprintf(x, "data: {\"jsonrpc\":\"2.0\",\"id\":%q,\"method\":%[1]q}\n\n", method)
				x.flush()
				got = append(got, <-replies)
			}
			fmt.Fprintf(x, "data: %s\n\n", x.response(textResult(strings.Join(got, " "))))
		},
	})
	if got := call(t, open(t), f.endpoint()); got.Text != `"ping"{} "sampling/createMessage"` {
		t.Errorf("got %+v", got)
	}
}

func TestBadServers(t *testing.T) {
	const (
		notWhole = "the server's reply is not a whole JSON-RPC response"
		tooLarge = "the reply is larger than 8 MiB"
		timedOut = "timed out after 1s"
	)
	body := func(text string) func(*exchange) { return func(x *exchange) { x.send(200, "application/json", text) } }
	endless := func(contentType, start, text string, pause time.Duration) func(*exchange) {
		return func(x *exchange) { x.send(200, contentType, start); x.forever(text, pause) }
	}
	var all sync.WaitGroup
	defer all.Wait()
	for name, test := range map[string]struct {
		answer func(*exchange)
		want   string
	}{
		"web page":       {func(x *exchange) { x.send(200, "text/html", "<html>") }, `the server's reply is not JSON or an event stream (content type "text/html")`},
		"no content":     {func(x *exchange) { x.WriteHeader(http.StatusAccepted) }, `the server's reply is not JSON or an event stream (content type "")`},
		"not JSON":       {body("\x00\xff{{"), notWhole},
		"empty":          {body(""), notWhole},
		"cut off":        {body(`{"jsonrpc":"2.0","id":1,"res`), notWhole},
		"null":           {body("null"), notWhole},
		"other JSON":     {body(`{"ok":true}`), notWhole},
		"deep":           {body(strings.Repeat(`{"result":`, 100_000)), notWhole},
		"other id":       {body(`{"jsonrpc":"2.0","id":99,"result":{}}`), "the server answered a different request"},
		"odd result":     {func(x *exchange) { x.result("[1]") }, "the server's reply is not a result of METHOD"},
		"empty stream":   {func(x *exchange) { x.stream("data: junk\n\n") }, "the server's event stream ended without a response"},
		"hangs up":       {func(*exchange) { panic(http.ErrAbortHandler) }, "the server closed the connection before it had answered"},
		"error page":     {func(x *exchange) { x.send(502, "text/html", "<h1>Oops</h1>") }, "HTTP 502 Bad Gateway"},
		"error text":     {func(x *exchange) { x.send(500, "text/plain", "disk\r\n\x1bfull") }, "HTTP 500 Internal Server Error: disk full"},
		"never answers":  {(*exchange).hang, timedOut},
		"drips JSON":     {endless("application/json", "", " ", 10*time.Millisecond), timedOut},
		"drips comments": {endless("text/event-stream", "", ": wait\n\n", 10*time.Millisecond), timedOut},
		"endless pings":  {endless("text/event-stream", "", `data: {"jsonrpc":"2.0","id":5,"method":"ping"}`+"\n\n", 10*time.Millisecond), timedOut},
		"floods JSON":    {endless("application/json", `{"result":"`, strings.Repeat("a", 1<<16), 0), tooLarge},
		"floods a line":  {endless("text/event-stream", "data: ", strings.Repeat("a", 1<<16), 0), tooLarge},
		"floods lines":   {endless("text/event-stream", "", strings.Repeat("data: aaaaaaaaaaaaaaaaaaaaaaaaa\n", 1<<11), 0), tooLarge},
		"JSON-RPC error": {func(x *exchange) {
			x.send(200, "application/json", fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32602,"message":"Unknown tool"}}`, x.ID))
		}, "Unknown tool (JSON-RPC error -32602)"},
	} {
		for _, method := range []string{"initialize", "tools/call"} {
			f, tools := newFake(t, answers{method: test.answer}), open(t)
			all.Go(func() {
				bad := toolCall(f.endpoint(), "tool", "{}")
				if test.want == timedOut {
					bad.Timeout = time.Second
				}
				got := tools.Call(t.Context(), bad)
				want, requests := strings.ReplaceAll(test.want, "METHOD", method), 1
				switch answered := name == "JSON-RPC error"; {
				case method == "tools/call" && !answered:
					want += unknown
				case method == "initialize" && answered:
					requests = 2 // a newer revision is offered
				}
				if got.Failure != want || len(f.requests(method)) > requests {
					t.Errorf("%s at %s: got %+v after %d requests, want %s", name, method, got, len(f.requests(method)), want)
				}
			})
		}
	}
}

func TestBadHandshakes(t *testing.T) {
	for want, answer := range map[string]func(*exchange){
		`the server wants protocol version "1999", and callflow speaks 2024-11-05 to 2026-07-28`: func(x *exchange) { x.result(`{"protocolVersion":"1999"}`) },
		"HTTP 405 Method Not Allowed (check the URL: it must be a Streamable HTTP endpoint, often /mcp, and not /sse)": func(x *exchange) {
			x.WriteHeader(http.StatusMethodNotAllowed)
		},
		"the server redirected with HTTP 301, which drops the request; configure the URL that it points to": func(x *exchange) {
			http.Redirect(x, x.http, "/mcp/", http.StatusMovedPermanently)
		},
	} {
		f := newFake(t, answers{"initialize": answer})
		if got := call(t, open(t), f.endpoint()); got.Failure != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestToolList(t *testing.T) {
	f := newFake(t, answers{"tools/list": func(x *exchange) {
		if string(x.Params) == `{"cursor":"2"}` {
			x.result(`{"tools":[{"name":"get_order","inputSchema":{"maximum":9223372036854775807},"outputSchema":null}]}`)
		} else {
			x.result(`{"tools":[{"name":"cancel","description":"Cancels.","annotations":{"readOnlyHint":false}}],"nextCursor":"2"}`)
		}
	}})
	const input = `{"maximum":9223372036854775807}`
	got, err := newClient(t).ListTools(t.Context(), f.endpoint())
	want := []mcpnode.Tool{
		{Name: "cancel", Description: "Cancels.", Annotations: json.RawMessage(`{"readOnlyHint":false}`)},
		{Name: "get_order", InputSchema: json.RawMessage(input)},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}

	tools := open(t)
	for name, want := range map[string]nodes.ToolResult{
		"get_order": {Text: input}, "cancel": {},
		"get_ordr": {Failure: `the server has no tool "get_ordr"; nearest: get_order, cancel`},
	} {
		describe := toolCall(f.endpoint(), name, "{}")
		describe.Describe = true
		if diff := cmp.Diff(want, tools.Call(t.Context(), describe)); diff != "" {
			t.Error(diff)
		}
	}
	if lists, calls := len(f.requests("tools/list")), len(f.requests("tools/call")); lists != 4 || calls != 0 {
		t.Errorf("two sessions took %d pages and made %d calls", lists, calls)
	}
}

func TestEndlessToolList(t *testing.T) {
	for want, page := range map[string]string{
		"the server's tool list has more than 100 pages": `{"tools":[],"nextCursor":"more"}`,
		"the reply is larger than 8 MiB":                 `{"tools":[{"name":"` + strings.Repeat("a", 1<<20) + `"}],"nextCursor":"more"}`,
		"the server lists a tool with no name":           `{"tools":[{}]}`,
	} {
		f := newFake(t, answers{"tools/list": func(x *exchange) { x.result(page) }})
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
		t.Cleanup(cancel)
		if _, err := newClient(t).ListTools(ctx, f.endpoint()); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestNoTokenInAnyFailureOrLog(t *testing.T) {
	echo := func(x *exchange) string {
		_, password, _ := x.http.BasicAuth()
		return fmt.Sprint(x.http.RequestURI, " ", x.http.URL.Query(), " ", x.http.Header, " ", password)
	}
	gone := newFake(t, nil)
	gone.Close()
	addresses := []string{gone.URL, "https" + strings.TrimPrefix(newFake(t, nil).URL, "http"), "ftp://127.0.0.1", "http://127.0.0.1:port"}
	for _, answer := range []func(*exchange){
		func(x *exchange) { x.send(401, "text/plain", echo(x)) },
		func(x *exchange) { x.send(302, "text/plain", echo(x)) },
		func(x *exchange) { x.send(200, "text/"+x.http.Header.Get("X-Team"), "") },
		func(x *exchange) { x.send(200, "application/json", fmt.Sprintf(`{"result":%q}`, echo(x))) },
		func(x *exchange) {
			x.send(200, "application/json", fmt.Sprintf(`{"id":%s,"error":{"code":1,"message":%q}}`, x.ID, echo(x)))
		},
		func(x *exchange) { http.Redirect(x, x.http, x.http.RequestURI, http.StatusTemporaryRedirect) },
		func(*exchange) { panic(http.ErrAbortHandler) },
	} {
		addresses = append(addresses, newFake(t, answers{"initialize": answer}).URL, newFake(t, answers{"tools/call": answer}).URL)
	}
	var log bytes.Buffer
	client, err := mcpnode.New(mcpnode.Options{AllowHosts: []string{"localhost"}, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	if err != nil {
		t.Fatal(err)
	}
	for _, address := range addresses {
		for _, endpoint := range []nodes.Endpoint{
			{URL: address + "/s/hush-0123456789abcdef/mcp?key=hush%2Fquery", Header: map[string]string{"Authorization": "Bearer hush-bearer", "X-Team": "hush-team"}},
			{URL: strings.Replace(address, "//", "//me:hush-password@", 1)},
		} {
			tools := client.Open([]nodes.Endpoint{endpoint})
			if got := call(t, tools, endpoint); got.Failure == "" || strings.Contains(got.Failure, "hush") {
				t.Errorf("got %+v", got)
			}
			tools.Close()
		}
	}
	client.Flush(t.Context())
	if !strings.Contains(log.String(), "warm-up failed") || strings.Contains(log.String(), "hush") {
		t.Errorf("the log is:\n%s", &log)
	}
}

func TestGuard(t *testing.T) {
	elsewhere := newFake(t, nil)
	redirect := func(x *exchange) { http.Redirect(x, x.http, elsewhere.URL, http.StatusTemporaryRedirect) }
	first := newFake(t, answers{"initialize": redirect, "notifications/initialized": redirect, "tools/call": redirect})
	endpoint := nodes.Endpoint{URL: first.URL + "?key=hush", Header: map[string]string{"Authorization": "Bearer hush", "X-Key": "hush"}}
	through := func(options mcpnode.Options) nodes.ToolResult {
		client, err := mcpnode.New(options)
		if err != nil {
			t.Fatal(err)
		}
		tools := client.Open(nil)
		defer client.Flush(t.Context())
		defer tools.Close()
		return call(t, tools, endpoint)
	}

	const refused = "refused to connect to 127.0.0.1"
	if got := through(mcpnode.Options{}); !strings.HasPrefix(got.Failure, refused) || first.connections.Load() > 0 {
		t.Errorf("with no host allowed: %+v", got)
	}
	if got := through(mcpnode.Options{AllowHosts: []string{first.Listener.Addr().String()}}); !strings.HasPrefix(got.Failure, refused) || elsewhere.connections.Load() > 0 {
		t.Errorf("redirected to a port that is not allowed: %+v", got)
	}
	for _, options := range []mcpnode.Options{{AllowHosts: []string{"localhost"}}, {HTTPClient: first.Client()}} {
		if got := through(options); got.Text == "" {
			t.Errorf("redirected to an allowed host: %+v", got)
		}
	}
	for _, x := range elsewhere.requests("") {
		if strings.Contains(fmt.Sprint(x.http.Header), "hush") {
			t.Errorf("%s followed the redirect with %v", x.Method, x.http.Header)
		}
	}
}
