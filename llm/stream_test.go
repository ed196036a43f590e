package llm_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/callflow/callflow/llm"
	"github.com/callflow/callflow/nodes"
)

// rawServer returns a function that has a client read the given response.
func rawServer(t *testing.T) func(contentType, body string) (nodes.ModelReply, error) {
	var response atomic.Pointer[[2]string]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", response.Load()[0])
		fmt.Fprint(w, response.Load()[1])
	}))
	t.Cleanup(server.Close)
	client := newClient(t, llm.Options{BaseURL: server.URL, RetryFor: -1})
	return func(contentType, body string) (nodes.ModelReply, error) {
		response.Store(&[2]string{contentType, body})
		return client.Complete(t.Context(), hello(), ignore)
	}
}

const sse = "text/event-stream"

func pieces(calls ...string) (out string) {
	for _, call := range calls {
		out += `data: {"choices":[{"delta":{"content":null,"tool_calls":[` + call + "]}}]}\n\n"
	}
	return out
}

func words(text string) string {
	return `data: {"choices":[{"delta":{"content":"` + text + "\"}}]}\n\n"
}

func finish(reason string) string {
	return `data: {"choices":[{"delta":{},"finish_reason":"` + reason + "\"}]}\n\n"
}

func summary(t *testing.T, reply nodes.ModelReply) string {
	out, ids := reply.Text, map[string]bool{"": true}
	for _, call := range reply.Calls {
		if ids[call.ID] {
			t.Errorf("id %q is missing or repeated", call.ID)
		}
		ids[call.ID] = true
		out += call.Name + call.Arguments
	}
	return out
}

func TestWaysToStreamTwoCalls(t *testing.T) {
	read := rawServer(t)
	const one, two = `"function":{"name":"f","arguments":"{\"n\":1}"}}`, `"function":{"name":"f","arguments":"{\"n\":2}"}}`
	const head = `"function":{"name":"f","arguments":"{\"n\":"}}`
	tail := func(n string) string { return `"function":{"arguments":"` + n + `}"}}` }
	for name, body := range map[string]string{
		"interleaved":          pieces(`{"index":0,"id":"a",`+head, `{"index":1,"id":"b",`+head, `{"index":0,`+tail("1"), `{"index":1,`+tail("2")),
		"interleaved by id":    pieces(`{"id":"a",`+head, `{"id":"b",`+head, `{"id":"a",`+tail("1"), `{"id":"b",`+tail("2")),
		"whole in one chunk":   pieces(`{"index":0,"id":"a",` + one + `,{"index":1,"id":"b",` + two),
		"index always 0":       pieces(`{"index":0,"id":"a",`+head, `{"index":0,`+tail("1"), `{"index":0,"id":"b",`+head, `{"index":0,"id":"",`+tail("2")),
		"no index, no id":      pieces(`{`+one, `{`+two),
		"one id for all":       pieces(`{"index":0,"id":"a",`+one, `{"index":1,"id":"a",`+two),
		"index from 1":         pieces(`{"index":1,`+one, `{"index":2,`+two),
		"name in every piece":  pieces(`{"index":0,`+head, `{"index":0,"function":{"name":"f","arguments":"1}"}}`, `{"index":1,`+two),
		"new id in each piece": pieces(`{"index":0,"id":"a",`+head, `{"index":0,"id":"b",`+tail("1"), `{"index":1,`+two),
		"arguments as object":  pieces(`{"index":0,"function":{"name":"f","arguments":{"n":1}}}`, `{"index":1,`+two),
	} {
		reply, err := read(sse, body+finish("stop"))
		if got := summary(t, reply); err != nil || got != `f{"n":1}f{"n":2}` {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestOddReplies(t *testing.T) {
	read := rawServer(t)
	half := pieces(`{"index":0,"function":{"name":"f","arguments":"{\"n\":"}}`)
	for name, c := range map[string]struct{ contentType, body, want, err string }{
		"not streamed":        {"application/json; charset=utf-8", "{\n" + `"choices":[{"message":{"content":"Hi","tool_calls":[{"function":{"name":"f"}},{"function":{"name":"g"}}]}}]}`, "Hif{}g{}", ""},
		"mislabelled stream":  {"application/json", words("Hi") + finish("stop"), "Hi", ""},
		"CRLF, no last end":   {sse, strings.ReplaceAll(words("Hi"), "\n", "\r\n") + strings.TrimSpace(finish("stop")), "Hi", ""},
		"keep-alives":         {sse, strings.Repeat(": ping\n\n", 400) + words("Hi") + finish("stop"), "Hi", ""},
		"reasoning is silent": {sse, `data: {"choices":[{"delta":{"reasoning_content":"hm"}}]}` + "\n\n" + words("Hi") + finish("stop"), "Hi", ""},
		"long text stands":    {sse, words("Hi") + finish("length"), "Hi", ""},
		"call out of tokens":  {sse, half + finish("length"), "", "cut off by the server: length"},
		"call after finish":   {sse, finish("stop") + half, "", "cut off"},
		"done, not finished":  {sse, half + "data: [DONE]\n\n", "", "cut off"},
		"aborted":             {sse, half + finish("abort"), "", "gave up"},
		"nameless call":       {sse, pieces(`{"function":{"arguments":"{}"}}`) + finish("stop"), "", "no name"},
		"error in the stream": {sse, words("Hi") + `data: {"error":{"message":"overloaded"}}` + "\n\n", "Hi", "reported: overloaded"},
		"error in a chunk":    {sse, `data: {"id":"1","error":"overloaded"}` + "\n\n", "", "reported: overloaded"},
		"web page":            {"text/html", "<html>", "", "check the base URL"},
		"too much text":       {sse, words(strings.Repeat("a", 257<<10)) + finish("stop"), "", "larger than 256 KiB"},
		"too many calls":      {sse, strings.Repeat(pieces(`{"function":{"name":"f","arguments":"{}"}}`), 65) + finish("stop"), "", "more than 64"},
		"endless line":        {sse, strings.Repeat("a", 33<<20), "", "larger than 32 MiB"},
	} {
		reply, err := read(c.contentType, c.body)
		if got := summary(t, reply); got != c.want || (err == nil) != (c.err == "") || !strings.Contains(message(err), c.err) {
			t.Errorf("%s: got %q, %v; want %q, %q", name, got, err, c.want, c.err)
		}
	}
}

func TestStreamCutAtEveryByte(t *testing.T) {
	read := rawServer(t)
	body := words("Hi") + pieces(`{"index":0,"function":{"name":"f","arguments":"{}"}}`) + strings.TrimSpace(finish("tool_calls"))
	for n := range len(body) {
		if reply, err := read(sse, body[:n]); err == nil || reply.Calls != nil {
			t.Fatalf("cut after %q: got %+v, %v", body[:n], reply, err)
		}
	}
}

func TestWhatEndedTheTextAndWhatWasCached(t *testing.T) {
	read := rawServer(t)
	usage := `data: {"choices":[],"usage":{"completion_tokens":14,"prompt_tokens":168,"prompt_tokens_details":{"cached_tokens":167}}}` + "\n\n"
	for reason, cutBy := range map[string]string{"stop": "", "length": "length", "content_filter": "content_filter"} {
		reply, err := read(sse, words("Hi")+finish(reason)+usage)
		want := nodes.Usage{Model: "main", InputTokens: 168, OutputTokens: 14, CachedTokens: 167}
		if err != nil || reply.CutBy != cutBy || reply.Usage != want {
			t.Errorf("%s: got %+v, %v", reason, reply, err)
		}
	}
}
