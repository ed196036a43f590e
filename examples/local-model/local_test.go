// Package localmodel tests run.sh, and callflow against the real llama.cpp that it starts.
package localmodel

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/demoserver"
)

// serve starts run.sh, and returns the server's base URL once the model is loaded.
func serve(t *testing.T, arguments ...string) string {
	t.Helper()
	// Not testkit.Missing: CI runs these once and alone, from .ci/checks.d, which fails on a skip.
	if os.Getenv("CALLFLOW_TEST_LOCAL_MODEL") == "" {
		t.Skip("CALLFLOW_TEST_LOCAL_MODEL is not set; this test downloads a model, and takes minutes")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	address := free.Addr().(*net.TCPAddr)
	free.Close()

	var log bytes.Buffer
	server := exec.CommandContext(t.Context(), "./run.sh", arguments...)
	server.Env = append(os.Environ(), "LLAMA_ARG_PORT="+strconv.Itoa(address.Port))
	server.Stdout = &log
	server.Stderr = &log
	testkit.Must(t, server.Start())
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		<-exited
		if t.Failed() {
			t.Log(log.String())
		}
	})
	for !isHealthy(address) {
		select {
		case <-exited:
			t.Fatal("run.sh has exited")
		case <-time.After(200 * time.Millisecond):
		}
	}
	return fmt.Sprintf("http://%s/v1", address)
}

func isHealthy(server net.Addr) bool {
	response, err := http.Get(fmt.Sprintf("http://%s/health", server))
	if err != nil {
		return false
	}
	response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// callflow runs a command that must succeed, and returns what it printed.
func callflow(t *testing.T, baseURL, input string, arguments ...string) string {
	t.Helper()
	model := []string{"--model", "local", "--model-timeout", "5m", "--model-extra", `{"seed": 1, "temperature": 0}`}
	command := exec.CommandContext(t.Context(), "go", slices.Concat([]string{"run", "../../cmd/callflow"}, arguments, model)...)
	command.Env = append(os.Environ(), "OPENAI_BASE_URL="+baseURL, "OPENAI_API_KEY=")
	command.Stdin = strings.NewReader(input)
	printed, err := command.CombinedOutput()
	t.Logf("%s", printed)
	testkit.Must(t, err)
	return string(printed)
}

// chat says one thing to shop.yaml, and returns the transcript.
func chat(t *testing.T, baseURL, words string) string {
	t.Helper()
	shop := httptest.NewServer(demoserver.Handler(""))
	defer shop.Close()
	return callflow(t, baseURL, words+"\n", "chat", "shop.yaml", "--allow-host", "127.0.0.1", "--var", "mcp_url="+shop.URL+"/mcp")
}

func TestTheModelTakesAnEdgeExtractsAValueAndCallsATool(t *testing.T) {
	baseURL := serve(t)
	testkit.Contains(t, chat(t, baseURL, "When is the shop open?"), "We are open from nine to five.")
	testkit.Contains(t, chat(t, baseURL, "My first name is Maria. Where is my order B2345?"),
		"enter track_order (prompt)", "set first_name: Maria", `call get_order: {"order_id":"B2345"}`, "Maria, your order is processing.")
}

// The one model is the caller, the agent and the judge.
func TestAnEvalRunsEndToEnd(t *testing.T) {
	testkit.Contains(t, callflow(t, serve(t), "", "eval", "hours.eval.yaml", "--model-choose-first", "--verbose"),
		"  user: ", "enter opening_hours (prompt)", `the judge finds "The agent says when the shop is open" true`, "1 passed, 0 failed")
}

func TestATemplateThatIgnoresToolsIsReported(t *testing.T) {
	baseURL := serve(t, "--chat-template", "chatml")
	testkit.Contains(t, chat(t, baseURL, "When is the shop open?"), "its chat template ignores tools")
}
