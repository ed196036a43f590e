package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/callflow/callflow/internal/testkit/demoserver"
	"github.com/callflow/callflow/internal/testkit/llmtest"
)

func init() {
	// "exampleserver TOKEN" starts the example MCP server at $MCP_URL.
	scriptCommands["exampleserver"] = func(ts *testscript.TestScript, _ bool, args []string) {
		server := httptest.NewServer(demoserver.Handler(args[0]))
		ts.Defer(server.Close)
		ts.Setenv("MCP_URL", server.URL+"/mcp")
	}
	// "tripwire" starts a server at $MCP_URL that no request may reach.
	scriptCommands["tripwire"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		reached := make(chan struct{}, 100)
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached <- struct{}{} }))
		ts.Defer(func() {
			server.Close()
			if len(reached) > 0 {
				ts.Fatalf("a request reached the server")
			}
		})
		ts.Setenv("MCP_URL", server.URL+"/mcp")
	}
	// "reportmodel" starts a model whose summary of a call is the last line of its transcript.
	scriptCommands["reportmodel"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		server := llmtest.Start(func(request llmtest.Request) llmtest.Reply {
			lines := strings.Split(strings.TrimSpace(request.LastUser()), "\n")
			const report = `{"call_summary": %q, "user_sentiment": "Neutral", "call_successful": true, "guests": 4}`
			return llmtest.Call(request.Functions[0].Name, fmt.Sprintf(report, lines[len(lines)-1]))
		})
		ts.Defer(server.Close)
		ts.Setenv("OPENAI_BASE_URL", server.URL)
	}
	// "ordermodel" starts a model that takes the caller's last word for an order number if it has a digit.
	scriptCommands["ordermodel"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		server := llmtest.Start(func(request llmtest.Request) llmtest.Reply {
			said := request.LastUser()
			number := said[strings.LastIndex(said, " ")+1:]
			switch {
			case request.Function("extract") != "":
				return llmtest.Call(request.Function("extract"), `{"order_id":"`+number+`"}`)
			case strings.ContainsAny(number, "0123456789") && request.Function("order number") != "":
				return llmtest.Call(request.Function("order number"), "{}")
			default:
				return llmtest.Say("These are the model's words.")
			}
		})
		ts.Defer(server.Close)
		ts.Setenv("OPENAI_BASE_URL", server.URL)
	}
}
