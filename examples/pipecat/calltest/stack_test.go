// Package calltest holds spoken calls through the Pipecat example, as its run
// script starts it. Only the language model is a stand-in.
package calltest

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/demoserver"
	"github.com/callflow/callflow/internal/testkit/llmtest"
)

// patience bounds each wait. No test passes because time went by.
const patience = 2 * time.Minute

// What the caller can say. Each is one breath, and the word that the model
// looks for comes late, since a busy machine may clip the start.
const (
	nameAndDay = "My name is Alex Morgan and I would like to come on Monday"
	firstTime  = "I would like the first one please"
	agree      = "That sounds good so yes please"
	insist     = "Did you hear me say yes please"
	askPerson  = "I would like to speak to a person"
	phoneMenu  = "Please choose an option for billing"
)

// notice gives the greeting a long second sentence to talk over.
const notice = "We would like you to know that our waiting room has been painted and that the car park behind " +
	"the building is closed for repairs until the end of next month"

// menuFlow calls a phone menu, which the test plays.
const menuFlow = `
start_speaker: user
start_node_id: menu
nodes:
  - {id: menu, type: press_digit, prompt: Choose the option for billing., edges: [{prompt: The other side agrees, to: bye}]}
  - {id: bye, type: end}
`

type stack struct {
	// page is the host and port of the agent.
	page     string
	callflow string
	records  string
	speech   map[string][]byte
	bookings atomic.Int32
}

func start(t *testing.T) *stack {
	if os.Getenv("CALLFLOW_TEST_PIPECAT") == "" {
		testkit.Missing(t, "CALLFLOW_TEST_PIPECAT: set it to 1 to let uv install Pipecat and fetch the speech models")
	}
	port := freePort(t)
	s := &stack{page: "127.0.0.1:" + port, callflow: filepath.Join(t.TempDir(), "callflow"), records: t.TempDir()}
	s.speech = synthesise(t, nameAndDay, firstTime, agree, insist, askPerson, phoneMenu)
	output(t, exec.Command("go", "build", "-C", "../../..", "-o", s.callflow, "./cmd/callflow"))
	calendar := httptest.NewServer(s.countBookings(demoserver.Handler("")))
	t.Cleanup(calendar.Close)
	flows := testkit.NewFolder(t, "../../booking/booking.yaml", "../front-desk.yaml")
	flows.Write("phone-menu.yaml", menuFlow)

	run := exec.Command("../run", "--flows", flows.Path, "--model", "scripted", "--record", s.records,
		"--var", "mcp_url="+calendar.URL, "--var", "clinic=Maple Dental. "+notice)
	run.Env = append(os.Environ(), "OPENAI_BASE_URL="+llmtest.Func(t, decide).URL, "OPENAI_API_KEY=none",
		"PAGE_PORT="+port, "CALLFLOW_PORT="+freePort(t), "MCP_PORT=0", "TRANSCRIPT_TIMEOUT=100")
	run.Stdout = t.Output()
	run.Stderr = run.Stdout
	testkit.Must(t, run.Start())
	stopped := make(chan struct{})
	go func() {
		_ = run.Wait() // returns once the script's children have closed its output too
		close(stopped)
	}()
	t.Cleanup(func() {
		_ = run.Process.Signal(syscall.SIGTERM)
		<-stopped
	})
	eventually(t, "the page is served", func() bool {
		select {
		case <-stopped:
			t.Fatal("the run script stopped")
		default:
		}
		connection, err := net.Dial("tcp", s.page)
		return err == nil && connection.Close() == nil
	})
	return s
}

// decide plays the model. It goes only by the words that speech recognition gave.
func decide(r llmtest.Request) llmtest.Reply {
	heard := strings.ToLower(r.LastUser())
	for _, rule := range []struct{ word, function, arguments string }{
		{"monday", "named a day", `{}`},
		{"monday", "extract", `{"name": "Alex Morgan", "day": "2027-01-04"}`},
		{"first", "chose a time", `{}`},
		{"first", "extract", `{"time": "09:00"}`},
		{"yes", "agrees", `{}`},
		{"billing", "keypad", `{"digits": "42"}`},
		{"person", "asks for a person", `{}`},
	} {
		if name := r.Function(rule.function); name != "" && strings.Contains(heard, rule.word) {
			return llmtest.Call(name, rule.arguments)
		}
	}
	return llmtest.Say("Sorry?")
}

func (s *stack) countBookings(calendar http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte(`"book_appointment"`)) {
			s.bookings.Add(1)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		calendar.ServeHTTP(w, r)
	})
}

func synthesise(t *testing.T, phrases ...string) map[string][]byte {
	folder := testkit.NewFolder(t)
	say := exec.Command("uv", "run", "--directory", "..", "--no-project", "--python", ">=3.11",
		"--with-requirements", "requirements.txt", "python", "-m", "calltest.say", folder.Path)
	say.Args = append(say.Args, phrases...)
	say.Env = append(os.Environ(), "ORT_DISABLE_TELEMETRY=1")
	output(t, say)
	speech := map[string][]byte{}
	for i, phrase := range phrases {
		speech[phrase] = []byte(folder.Read(fmt.Sprintf("%d.pcm", i)))
	}
	return speech
}

// transcript returns callflow's own account of the test's call, once it holds the given line.
func (s *stack) transcript(t *testing.T, line string) (text string) {
	t.Helper()
	defer func() { t.Log("callflow's transcript:\n" + text) }()
	eventually(t, "the record has "+line, func() bool {
		records, _ := filepath.Glob(filepath.Join(s.records, "*.jsonl"))
		if len(records) != 1 {
			t.Fatalf("got the records %q, want one", records)
		}
		text = output(t, exec.Command(s.callflow, "replay", records[0]))
		return strings.Contains(text, line)
	})
	return text
}

func (s *stack) forgetRecords(t *testing.T) {
	records, _ := filepath.Glob(filepath.Join(s.records, "*.jsonl"))
	for _, record := range records {
		testkit.Must(t, os.Remove(record))
	}
}

func output(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	text, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, text)
	}
	return string(text)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
