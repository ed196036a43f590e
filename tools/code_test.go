package tools_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/nodes"
	"github.com/callflow/callflow/tools"
)

func code(source string) *nodes.ToolCall {
	return &nodes.ToolCall{Kind: nodes.ToolCode, Name: "code", Timeout: 2 * time.Minute, Script: &nodes.Script{Code: source}}
}

func TestCodeResults(t *testing.T) {
	t.Setenv("TZ", "Asia/Tokyo")
	conversation := open(t, tools.Options{})
	thrown := func(text string) result { return result{Text: text, IsError: true} }
	for source, want := range map[string]result{
		`return [dv.said, metadata.tier, await Promise.resolve(1)] // done`: {Text: `["\"); é\n${1}","gold",1]`},
		`const dv = 1; leak = 2; return dv + leak`:                          {Text: `3`},
		`return "hi"`: {Text: `"hi"`},
		``:            {Text: `null`},
		`return [new Date(2026, 6, 1).toISOString(), new Date(0).getHours()]`:                                                                  {Text: `["2026-07-01T00:00:00.000Z",0]`},
		`return ["require","std","os","process","print","scriptArgs","send","formatLocally","localeOptionNames"].filter(n => n in globalThis)`: {Text: `[]`},
		`return (await Promise.allSettled(["os","std","./code_test.go"].map(n => import(n)))).map(r => r.status)`:                              {Text: `["rejected","rejected","rejected"]`},
		`const f = n => n ? 1 + f(n - 1) : 0; return f(500)`:                                                                                   {Text: `500`},
		"\r\nthrow new RangeError('too late')":                                                                                                 thrown("RangeError: too late (line 2)"),
		`throw {code: 7}`:                                                                                                                      thrown(`{"code":7}`),
		`await Promise.reject("no")`:                                                                                                           thrown("no"),
		"let a;\nlet b = ;":                                                                                                                    thrown("SyntaxError: unexpected token in expression: ';' (line 2)"),
		`const a = {}; a.a = a; return a`:                                                                                                      thrown("TypeError: circular reference"),
		`await new Promise(() => {})`:                                                                                                          thrown("the code waits for a promise that can never settle"),
		`return "x".repeat(1 << 20)`:                                                                                                           {Failure: "the code's result or request is larger than 1 MiB"},
		`return "x".repeat(7 << 20)`:                                                                                                           {Failure: "the code's result or request is larger than 1 MiB"},
	} {
		t.Run(source, func(t *testing.T) {
			call := code(source)
			call.Script.Variables = map[string]string{"said": "\"); é\n${1}"}
			call.Script.Metadata = []byte("{\n\"tier\": \"gold\"}")
			expect(t, conversation.Call(t.Context(), call), want)
		})
	}
}

func TestCodeRunsOutOfMemoryOrStack(t *testing.T) {
	t.Parallel()
	conversation := open(t, tools.Options{})
	for source, want := range map[string]string{
		`const a = []; for (;;) a.push(new Uint8Array(1 << 20))`:                              "memory",
		`globalThis.b = new ArrayBuffer(60 << 20); for (;;) globalThis.a = {a: globalThis.a}`: "memory",
		`return new ArrayBuffer(1 << 30).byteLength`:                                          "memory",
		`const f = () => 1 + f(); f()`:                                                        "stack overflow",
		`JSON.parse("[".repeat(1e6))`:                                                         "stack overflow",
		`eval("(".repeat(1e6))`:                                                               "stack overflow",
	} {
		got := conversation.Call(t.Context(), code(source))
		if !got.IsError && got.Failure == "" || !strings.Contains(got.Text+got.Failure, want) {
			t.Errorf("%s: got %+v, want %q", source, got, want)
		}
	}
}

func TestEndlessCodeIsKilled(t *testing.T) {
	t.Parallel()
	for _, source := range []string{
		`for (;;) try { for (;;); } catch {}`,
		`/^(a+)+$/.test("a".repeat(80) + "b")`,
		`for (;;) await null`,
		`for (;;) console.log("x")`,
		`return { toJSON() { for (;;); } }`,
	} {
		ctx, cancel := context.WithCancel(t.Context())
		conversation := open(t, tools.Options{Console: func(*nodes.ToolCall, string) { time.AfterFunc(50*time.Millisecond, cancel) }})
		expect(t, conversation.Call(ctx, code("console.log();"+source)), result{Failure: "cancelled"})
		cancel()
	}
	call := code(`for (;;);`)
	call.Timeout = 200 * time.Millisecond
	expect(t, open(t, tools.Options{}).Call(t.Context(), call), result{Failure: "timed out after 200ms"})
}

func TestCodeWaitsItsTurn(t *testing.T) {
	running, done := make(chan struct{}), make(chan result)
	conversation := open(t, tools.Options{MaxScripts: 1, Console: func(*nodes.ToolCall, string) { close(running) }})
	ctx, cancel := context.WithCancel(t.Context())
	go func() { done <- conversation.Call(ctx, code(`console.log(); for (;;);`)) }()
	<-running
	second := code(`return 1`)
	second.Timeout = 20 * time.Millisecond
	expect(t, conversation.Call(t.Context(), second), result{Failure: "timed out after 20ms, waiting for other code to finish"})
	cancel()
	<-done
	expect(t, conversation.Call(t.Context(), code(`return 1`)), result{Text: "1"})
}

func TestConsole(t *testing.T) {
	var lines []string
	conversation := open(t, tools.Options{Console: func(_ *nodes.ToolCall, line string) { lines = append(lines, line) }})
	expect(t, conversation.Call(t.Context(), code(`for (let i = 0; i < 200; i++) console.log("n", {i}, dv, metadata); return 1`)), result{Text: "1"})
	if len(lines) != 100 || lines[1] != `n {"i":1} {} {}` {
		t.Errorf("got %q", lines)
	}
}

func TestFetch(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		source string
		hits   int32
		want   result
	}{
		{`const r = await fetch(dv.url + "/?q=a b", {method: "put", headers: {"X-N": 7}, body: "hi"});
		  return [r.status, r.ok, r.statusText, r.url.endsWith("a%20b"), r.headers.get("X-METHOD"), r.headers.get("constructor"), await r.json()]`,
			1, result{Text: `[418,false,"I'm a teapot",true,"PUT",null,["a b","7","hi"]]`}},
		{`return (await Promise.all([1, 2, 3].map(async n => (await fetch(dv.url + "?q=" + n)).json()))).map(a => a[0])`, 3, result{Text: `["1","2","3"]`}},
		{`fetch(dv.url); return 1`, 1, result{Text: "1"}},
		{`for (;;) await fetch(dv.url)`, 20, result{Failure: "the code called fetch more than 20 times" + unknown}},
		{`await fetch(dv.url, {method: "POST", body: "x".repeat(2 << 20)})`, 0, result{Failure: "the code's result or request is larger than 1 MiB"}},
		{`return (await (await fetch(dv.url + "?size=4194304")).text()).length`, 1, result{Text: "4194304"}},
		{`return fetch(dv.url + "?size=4194305").catch(String)`, 1, result{Text: `"TypeError: fetch failed: the reply is larger than 4 MiB` + unknown + `"`}},
		{`return fetch("file:code_test.go").catch(String)`, 0, result{Text: `"TypeError: fetch failed: the URL does not start with http:// or https://"`}},
	} {
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if size := r.URL.Query().Get("size"); size != "" {
				var n int
				_, _ = fmt.Sscan(size, &n)
				fmt.Fprint(w, strings.Repeat("x", n))
				return
			}
			body, _ := io.ReadAll(r.Body)
			w.Header().Set("X-Method", r.Method)
			w.WriteHeader(http.StatusTeapot)
			fmt.Fprintf(w, "[%q,%q,%q]", r.URL.Query().Get("q"), r.Header.Get("X-N"), body)
		})
		call := code(c.source)
		call.Script.Variables = map[string]string{"url": s.url}
		expect(t, open(t, s.allowed()).Call(t.Context(), call), c.want)
		if s.hits.Load() != c.hits {
			t.Errorf("%s: %d requests, want %d", c.source, s.hits.Load(), c.hits)
		}
	}
}

func TestFetchIsGuarded(t *testing.T) {
	private := serve(t, func(http.ResponseWriter, *http.Request) {})
	got := open(t, tools.Options{}).Call(t.Context(), code(`await fetch("`+private.url+`?token=sesame")`))
	if !got.IsError || !strings.Contains(got.Text, "--allow-host") || strings.Contains(got.Text, "sesame") || private.hits.Load() != 0 {
		t.Errorf("got %+v after %d requests", got, private.hits.Load())
	}
}

func BenchmarkCode(b *testing.B) {
	conversation := open(b, tools.Options{})
	for b.Loop() {
		if got := conversation.Call(b.Context(), code(`return 1 + 1`)); got.Text != "2" {
			b.Fatalf("got %+v", got)
		}
	}
}

func TestCodeThatWaitsOnFetchHoldsUpNoOther(t *testing.T) {
	arrived, answer := make(chan struct{}), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		close(arrived)
		<-answer
	}))
	defer server.Close()
	conversation := open(t, tools.Options{MaxScripts: 1, AllowHosts: []string{"127.0.0.1"}})
	done := make(chan result)
	go func() { done <- conversation.Call(t.Context(), code(`return (await fetch("`+server.URL+`")).status`)) }()
	<-arrived
	expect(t, conversation.Call(t.Context(), code(`return 1`)), result{Text: "1"})
	close(answer)
	expect(t, <-done, result{Text: "200"})
}

func TestAnErrorIsMaskedBeforeItIsCut(t *testing.T) {
	const secret = "open sesame/now"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, strings.Repeat("x", 990)+"open%20sesame%2fnow is wrong", http.StatusForbidden)
	}))
	defer server.Close()
	conversation := open(t, tools.Options{AllowHosts: []string{"127.0.0.1"}})
	page := &nodes.ToolCall{Kind: nodes.ToolCustom, Endpoint: &nodes.Endpoint{URL: server.URL}, Secrets: []string{secret}}
	expect(t, conversation.Call(t.Context(), page), result{Text: "HTTP 403: " + strings.Repeat("x", 990) + "*** is wro", IsError: true})
	thrown := code(`throw "x".repeat(1990) + "` + secret + ` is wrong"`)
	thrown.Secrets = page.Secrets
	expect(t, conversation.Call(t.Context(), thrown), result{Text: strings.Repeat("x", 1990) + "*** is wro", IsError: true})
}
