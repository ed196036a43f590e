package main

import (
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/llmtest"
)

// greet has the model speak the first line of a chat, and returns what was printed.
func greet(t *testing.T, server *llmtest.Server, flags ...string) string {
	folder := testkit.NewFolder(t)
	folder.Write("flow.yaml", "model_choice: gpt-4.1\nstart_node_id: greet\nnodes: [{id: greet, prompt: Greet the caller.}]\n")
	chat := exec.CommandContext(t.Context(), "callflow", append([]string{"chat", "flow.yaml"}, flags...)...)
	chat.Dir = folder.Path
	chat.Env = append(os.Environ(), "OPENAI_BASE_URL="+server.URL, "OPENAI_API_KEY=")
	output, _ := chat.CombinedOutput()
	return string(output)
}

func TestModelFlagsShapeTheRequest(t *testing.T) {
	t.Parallel()
	server := llmtest.Script(t, llmtest.Say("Hello."))
	output := greet(t, server, "--model", "small", "--model-map", "gpt-5=huge", "--model-map", "gpt-4.1=large",
		"--model-extra", `{"seed": 9007199254740993, "stream_options": null}`)
	testkit.Contains(t, output, "agent: Hello.")
	body := string(server.Requests()[0].Body)
	testkit.Contains(t, body, `"model":"large"`, `"seed":9007199254740993`)
	testkit.Equal(t, strings.Contains(body, "stream_options"), false)
}

func TestModelFlagsBoundTheWait(t *testing.T) {
	t.Parallel()
	stalled := llmtest.Func(t, func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Wait: make(chan struct{})} })
	testkit.Contains(t, greet(t, stalled, "--model", "m", "--model-timeout", "20ms", "--model-retry-for", "0"), "the server sent nothing for 20ms")

	busy := llmtest.Script(t, llmtest.Reply{Status: http.StatusServiceUnavailable})
	testkit.Contains(t, greet(t, busy, "--model", "m", "--model-retry-for", "0"), "HTTP 503")
}

func TestBadModelFlags(t *testing.T) {
	t.Parallel()
	server := llmtest.Script(t)
	for flags, want := range map[string]string{
		"--model-map a=b":                      "--model-map needs --model",
		"--model-timeout 1s":                   "--model-timeout needs --model",
		"--fallback-model b":                   "--fallback-model needs --model",
		"--model m --model-map a":              "--model-map takes FLOW=SERVER",
		"--model m --model-extra [1]":          "--model-extra takes a JSON object",
		"--model m --model-extra null":         "--model-extra takes a JSON object",
		`--model m --model-extra {"tools":[]}`: `"tools" cannot be an extra field`,
		"--model m --model-timeout 0":          "--model-timeout must be more than 0",
		"--model m --model-retry-for -1s":      "--model-retry-for cannot be negative",
	} {
		testkit.Contains(t, greet(t, server, strings.Fields(flags)...), want)
	}
}
