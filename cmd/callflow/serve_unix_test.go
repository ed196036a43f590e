//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"syscall"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/llmtest"
	"github.com/callflow/callflow/internal/testkit/storetest"
	"github.com/callflow/callflow/internal/testkit/voicetest"
)

// A terminal sends Ctrl-C to every process of the group, the code's too.
func TestCtrlCLetsRunningCodeFinish(t *testing.T) {
	t.Parallel()
	signalled, fetched := make(chan struct{}), make(chan struct{})
	slow := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		close(fetched)
		<-signalled
	}))
	defer slow.Close()
	flows := testkit.NewFolder(t)
	flows.Write("a.yaml", `nodes:
  - {id: a, type: code, code: 'await fetch("`+slow.URL+`"); return "finished"', response_variables: {how: $}, next: b}
  - {id: b, type: end, say: "It {{how}}."}`)
	server := newReplica(t, llmtest.Func(t, nil).URL, storetest.New(t, "sqlite"), "--flows", flows.Path, "--allow-host", "127.0.0.1")
	server.prepare = func(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
	server.mustStart()
	go func() {
		defer close(signalled)
		<-fetched
		_ = syscall.Kill(-server.process.Pid, syscall.SIGINT)
	}()
	reply, err := (&voicetest.Call{Server: server.address, Key: threadsKey, Agent: "a", ID: "c1"}).Say(t.Context(), "")
	testkit.Must(t, err)
	testkit.Equal(t, reply.Text, "It finished.")
}
