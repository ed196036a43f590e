package main

import (
	"net/http/httptest"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/callflow/callflow/internal/demoserver"
)

func init() {
	// mcpserver TOKEN starts the example server, and sets $MCP_URL.
	scriptCommands["mcpserver"] = func(ts *testscript.TestScript, _ bool, args []string) {
		if len(args) != 1 {
			ts.Fatalf("usage: mcpserver TOKEN")
		}
		server := httptest.NewServer(demoserver.Handler(args[0]))
		ts.Defer(server.Close)
		ts.Setenv("MCP_URL", server.URL+"/mcp")
	}
}
