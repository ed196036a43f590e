//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/llmtest"
)

// interrupt runs callflow in a folder, presses Ctrl-C once ready has returned, and gives what it printed.
// The work must be such that nothing else ends it.
func interrupt(t *testing.T, folder string, env []string, ready func(), args ...string) string {
	t.Helper()
	var output strings.Builder
	cmd := exec.CommandContext(t.Context(), "callflow", args...)
	cmd.Dir = folder
	cmd.Env = append(os.Environ(), env...)
	cmd.Stdout, cmd.Stderr = &output, &output
	testkit.Must(t, cmd.Start())
	ready()
	testkit.Must(t, cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitFault {
		t.Fatalf("%v\n%s", err, &output)
	}
	return output.String()
}

func TestCtrlCStopsACommandThatWaitsForItsFlow(t *testing.T) {
	for _, args := range [][]string{{"check"}, {"gen", "--out", "tests"}, {"convert", "--out", "old.json"}} {
		t.Run(args[0], func(t *testing.T) {
			folder := testkit.NewFolder(t)
			folder.Write("old.json", "{}")
			pipe := filepath.Join(folder.Path, "flow.yaml")
			testkit.Must(t, syscall.Mkfifo(pipe, 0o600))
			output := interrupt(t, folder.Path, nil, func() {
				writer, err := os.OpenFile(pipe, os.O_WRONLY, 0) // returns once the command reads
				testkit.Must(t, err)
				t.Cleanup(func() { _ = writer.Close() })
			}, append(args, "flow.yaml")...)
			testkit.Equal(t, output, "callflow: interrupt signal received\n")
			testkit.Equal(t, folder.Read("old.json"), "{}")
		})
	}
}

func TestCtrlCKeepsWhatAModelHasGiven(t *testing.T) {
	folder := testkit.NewFolder(t)
	folder.Write("flow.yaml", "nodes:\n  - {id: a, say: Hi., edges: [{prompt: Wants to go, to: b}]}\n  - {id: b, type: end}\n")
	folder.Write("report.xml", "old")
	for _, name := range []string{"1", "2"} {
		folder.Write(name+".scenario.yaml", "flow: flow.yaml\nturns: [{user: Bye now, go: b}]\n")
	}
	for _, test := range []struct{ command, want string }{
		{"gen flow.yaml --out tests --parallel 1", "added 1 line to tests/gen.words.yaml; read the words, since a model can miss what they should mean\ncallflow: interrupt signal received; no scenario was changed\n"},
		{"test . --runs 1 --junit report.xml", "1× after: Bye now\ncallflow: interrupt signal received after 1 of 2 scenarios\n"},
	} {
		stalled := make(chan struct{})
		model := llmtest.Func(t, func(request llmtest.Request) llmtest.Reply {
			if request.Index == 0 {
				return llmtest.Say("I must be off.")
			}
			close(stalled)
			return llmtest.Reply{Text: "Let me think", Wait: make(chan struct{})}
		})
		args := strings.Fields(test.command + " --model m --model-timeout 1h")
		testkit.Contains(t, interrupt(t, folder.Path, []string{"OPENAI_BASE_URL=" + model.URL}, func() { <-stalled }, args...), test.want)
	}
	testkit.Contains(t, folder.Read("tests/gen.words.yaml"), "says: I must be off.")
	testkit.Equal(t, folder.Read("report.xml"), "old")
}
