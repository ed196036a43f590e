package llm_test

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/llmtest"
	"github.com/callflow/callflow/llm"
)

// histories returns, in chatOf's letters, every chat of up to four entries that the interpreter can send.
func histories() (all []string) {
	starts := []string{""}
	for i := 0; i < len(starts); i++ {
		start := starts[i]
		all = append(all, start+"u", start+"c")
		if len(start) < 3 {
			starts = append(starts, start+"u", start+"a", start+"c")
		}
	}
	return all
}

// mistral starts a server that refuses what Mistral's own code refuses.
func mistral(t *testing.T, judge string) *llmtest.Server {
	python := os.Getenv("CALLFLOW_TEST_MISTRAL")
	if python == "" {
		testkit.Missing(t, "CALLFLOW_TEST_MISTRAL, a Python with mistral-common")
	}
	script := exec.CommandContext(t.Context(), python, "testdata/mistral.py", judge)
	script.Stderr = os.Stderr
	bodies, err := script.StdinPipe()
	testkit.Must(t, err)
	output, err := script.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, script.Start())
	t.Cleanup(func() { _ = script.Wait() })
	complaints := bufio.NewScanner(output)
	return llmtest.Func(t, func(r llmtest.Request) llmtest.Reply {
		fmt.Fprintf(bodies, "%s\n", r.Body)
		if !complaints.Scan() || complaints.Text() != "" {
			return llmtest.Reply{Status: http.StatusBadRequest, Text: complaints.Text()}
		}
		return llmtest.Call("go", "{}")
	})
}

func TestMistralTakesEveryHistory(t *testing.T) {
	for _, judge := range []string{"validator", "v3", "v7"} {
		t.Run(judge, func(t *testing.T) {
			t.Parallel()
			server := mistral(t, judge)
			for _, letters := range histories() {
				request := choice()
				request.Messages = chatOf(letters)
				if _, err := newClient(t, llm.Options{BaseURL: server.URL}).Complete(t.Context(), request, nil); err != nil {
					t.Fatalf("%s: %v", letters, err)
				}
				taken := string(server.Requests()[server.Count()-1].Body)
				if strings.Count(taken, "line ") != len(letters) {
					t.Errorf("%s: a line is lost or repeated in %s", letters, taken)
				}
			}
			if server.Count() == len(histories()) {
				t.Error("nothing was refused, so nothing was tested")
			}
		})
	}
}
