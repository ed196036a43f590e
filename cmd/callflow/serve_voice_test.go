package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/callflow/callflow/internal/testkit/demoserver"
	"github.com/callflow/callflow/internal/testkit/llmtest"
	"github.com/callflow/callflow/internal/testkit/load"
)

func TestServeUnderLoad(t *testing.T) {
	report, err := load.Run(t.Context(), "callflow", load.Plan{Calls: 50, Turns: 4})
	if err != nil || report.Turns != 200 || report.ToolCalls != 200 {
		t.Errorf("%+v: %v", report, err)
	}
}

// startVoiceServer returns the URL of a server process. stop ends it with a
// signal, and returns its log.
func startVoiceServer(t *testing.T, env []string, args ...string) (url string, stop func() string) {
	command := exec.CommandContext(t.Context(), "callflow", append([]string{
		"serve", "--listen", "0", "--log-format", "json", "--db", filepath.Join(t.TempDir(), "callflow.db"),
	}, args...)...)
	command.Env = append(os.Environ(), env...)
	stderr, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	for lines := bufio.NewScanner(io.TeeReader(stderr, &log)); url == ""; {
		var entry struct{ Msg, URL string }
		if !lines.Scan() {
			t.Fatalf("the server did not start:\n%s", &log)
		} else if json.Unmarshal(lines.Bytes(), &entry) == nil && entry.Msg == "listening" {
			url = entry.URL
		}
	}
	return url, func() string {
		_ = command.Process.Signal(os.Interrupt)
		_, _ = io.Copy(&log, stderr)
		if err := command.Wait(); err != nil {
			t.Errorf("the server ended with %v:\n%s", err, &log)
		}
		return log.String()
	}
}

func TestServeToTheOfficialOpenAIClient(t *testing.T) {
	_, noClient := os.Stat("testdata/openai/node_modules/openai")
	if _, noNode := exec.LookPath("node"); (noNode != nil || noClient != nil) && os.Getenv("CI") == "" {
		t.Skip("needs Node, and the client that .ci/setup.d/40-openai-client.sh installs")
	}
	const key, token = "the-key-of-this-test", "the-token-of-this-test"
	shop := httptest.NewServer(demoserver.Handler(token))
	defer shop.Close()
	model := llmtest.Func(t, func(request llmtest.Request) llmtest.Reply {
		switch edge := request.Function("gave an order number"); {
		case request.Forced:
			return llmtest.Call(request.Functions[0].Name, `{"order_id": "B2345"}`)
		case edge != "":
			return llmtest.Call(edge, "{}")
		default:
			return llmtest.Say("It is being packed.")
		}
	})
	var mu sync.Mutex
	var spans bytes.Buffer
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		_, _ = io.Copy(&spans, r.Body)
	}))
	defer collector.Close()

	records := t.TempDir()
	url, stop := startVoiceServer(t,
		[]string{"CALLFLOW_API_KEY=" + key, "OPENAI_BASE_URL=" + model.URL, "OPENAI_API_KEY=test", "OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.URL},
		"--flows", "../../examples", "--model", "test", "--record", records,
		"--var", "mcp_url="+shop.URL, "--var", "mcp_token="+token, "--allow-host", "127.0.0.1")
	client := exec.CommandContext(t.Context(), "node", "testdata/openai/talk.js")
	client.Env = append(os.Environ(), "OPENAI_BASE_URL="+url+"/v1", "OPENAI_API_KEY="+key)
	said, err := client.CombinedOutput()
	log := stop()

	const want = "This is Acme. What is your order number?\nOne moment.| It| is| being| packed.\nGoodbye. <end_call>\n"
	if err != nil || strings.ReplaceAll(string(said), " |", "| ") != want {
		t.Errorf("the client (%v) printed\n%s\nwant\n%s\n%s", err, said, want, log)
	}
	mu.Lock()
	defer mu.Unlock()
	if got := strings.Count(spans.String(), "get_order"); got != 1 || !strings.Contains(spans.String(), "gen_ai.usage.input_tokens") {
		t.Errorf("the exported spans name the tool %d times: %q", got, &spans)
	}
	if all := log + spans.String(); strings.Contains(all, key) || strings.Contains(all, token) {
		t.Errorf("a secret is in the log or the spans: %q", all)
	}
	if replayed, err := exec.Command("callflow", "replay", records).CombinedOutput(); err != nil {
		t.Errorf("the records do not replay (%v):\n%s", err, replayed)
	}
}
