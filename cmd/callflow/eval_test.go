package main

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/llmtest"
)

func init() {
	// "obedientmodel" starts a server whose models do as their prompts say, but for those named down, liar and stuck.
	scriptCommands["obedientmodel"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		obey, stuck := llmtest.Obedient(), ts.MkAbs("stuck")
		server := llmtest.Start(func(request llmtest.Request) llmtest.Reply {
			switch request.Model {
			case "down":
				return llmtest.Reply{Status: http.StatusUnauthorized, Text: "no such key"}
			case "liar":
				return llmtest.Call("verdict", `{"evidence": "Have a lovely day", "reason": "Polite.", "holds": true}`)
			case "stuck":
				_ = os.WriteFile(stuck, nil, 0o600) // the script waits for it
				return llmtest.Reply{Text: "Let me think", Wait: make(chan struct{})}
			default:
				return obey(request)
			}
		})
		ts.Defer(server.Close)
		ts.Setenv("OPENAI_BASE_URL", server.URL)
	}
}

func TestEvalsManual(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/evals.md")
	testkit.Must(t, err)
	server := llmtest.Func(t, llmtest.Obedient())
	runBlocks(t, t.TempDir(), strings.ReplaceAll(string(page), "$ callflow eval", "$ OPENAI_BASE_URL="+server.URL+" callflow eval"))
}
