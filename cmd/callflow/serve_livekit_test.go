package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/demoserver"
	"github.com/callflow/callflow/internal/testkit/llmtest"
)

// receptionist stands in for the model. It goes by the end of the caller's turn.
func receptionist(request llmtest.Request) llmtest.Reply {
	words := request.LastUser()
	day := "2026-01-06"
	if strings.Contains(words, "Wednesday") {
		day = "2026-01-07"
	}
	if request.Function("extract_dynamic_variable") != "" || bytes.Contains(request.Body, []byte("YYYY-MM-DD")) && request.Forced {
		return llmtest.Call(request.Functions[0].Name, `{"name": "Ada", "day": "`+day+`", "time": "09:00"}`)
	}
	for _, rule := range [][2]string{
		{"open?", "opening hours"}, {"Go on.", "ready to go on"}, {"another day.", "wants another day"},
		{"day.", "named a day"}, {"Nine.", "chose a time"}, {"Nine please.", "chose a time"},
	} {
		if edge := request.Function(rule[1]); edge != "" && strings.HasSuffix(words, rule[0]) {
			return llmtest.Call(edge, "{}")
		}
	}
	if bytes.Contains(request.Body, []byte("Dial the other line")) {
		return llmtest.Call("press_digit", `{"digits": "42#"}`)
	}
	return llmtest.Say("Which shall I book?")
}

// watchTools returns a handler's tool calls so far.
func watchTools(handler http.Handler) (watched http.Handler, calls func() []string) {
	var mu sync.Mutex
	var seen []string
	watched = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		var message struct {
			Method string
			Params struct {
				Name      string
				Arguments map[string]string
			}
		}
		if json.Unmarshal(body, &message) == nil && message.Method == "tools/call" {
			mu.Lock()
			seen = append(seen, message.Params.Name+" "+message.Params.Arguments["date"]+message.Params.Arguments["slot_id"])
			mu.Unlock()
		}
		handler.ServeHTTP(w, r)
	})
	return watched, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(seen)
	}
}

func TestServeToLiveKit(t *testing.T) {
	python := os.Getenv("CALLFLOW_TEST_LIVEKIT")
	if python == "" {
		testkit.Missing(t, "Python with livekit-agents in CALLFLOW_TEST_LIVEKIT; see .ci/setup.d/75-livekit.sh")
	}
	const (
		key     = "the-key-of-this-test"
		booked  = "assistant: Booking that now. You are booked for 9 AM on Wednesday, January 7. Your confirmation is APT-1001.\n"
		menu    = "assistant: Press 1 for a person, or 2 for the other line.\n"
		byVoice = `assistant: This is Maple Dental. What is your name, and which day suits you?
<answered early: Ada, Tuesday.>
user: Ada, Tuesday. No wait, Wednesday.
assistant: On Wednesday, January 7 I have 9 AM, 11:30 AM, or 3 PM. Which shall I book?
<answered early: Nine.>
user: Nine. No wait, when are you open?
assistant: We are open from nine to five on weekdays. Shall we go on?
user: Go on.
assistant: Which shall I book?
<answered early: Nine please.>
user: Nine please.
` + booked
	)
	wednesday := []string{"find_slots 2026-01-07", "book_appointment 2026-01-07T09:00"}
	for _, test := range []struct {
		call, flow, want string
		tools            []string
	}{
		{"early", "booking", byVoice + "<hung up>\n", wednesday},
		{"stock", "booking", byVoice, wednesday},
		{"text", "booking", `assistant: This is Maple Dental. What is your name
user: Ada, Tuesday.
assistant: On Tuesday, January 6 I have 9 AM
user: Sorry, another day.
assistant: That day won't work, then. Which other day suits you?
user: Wednesday.
assistant: On Wednesday, January 7 I have 9 AM, 11:30 AM, or 3 PM. Which shall I book?
user: Nine please.
` + booked + "<hung up>\n", append([]string{"find_slots 2026-01-06"}, wednesday...)},
		{"transfer", "desk", `assistant: Press 1
user: DTMF: 1#
assistant: Transferring you to 24/7 support.
<+14155550123 is busy>
assistant: Nobody is free.
user: Try again.
assistant: Transferring you to 24/7
user: Right.
<transferred to +14155550123>
`, nil},
		{"second_thoughts", "desk", menu + "<answered early: Agent.>\nuser: Agent. No wait, don't transfer me.\nassistant: I am still here.\n", nil},
		{"barge_in", "desk", menu + `user: Hello.
assistant: I am still
<answered early: Agent.>
user: Agent.
assistant: Transferring you to 24/7 support.
<transferred to +14155550123>
`, nil},
		{"dial", "desk", menu + "user: DTMF: 2\n<sent 4 2 #>\n", nil},
	} {
		t.Run(test.call, func(t *testing.T) {
			handler, toolCalls := watchTools(demoserver.Handler(""))
			calendar := httptest.NewServer(handler)
			defer calendar.Close()
			flows := testkit.NewFolder(t, "../../examples/booking/booking.yaml", "testdata/livekit/desk.yaml")
			records := t.TempDir()
			url, stop := startVoiceServer(t, []string{"CALLFLOW_API_KEY=" + key, "OPENAI_BASE_URL=" + llmtest.Func(t, receptionist).URL, "OPENAI_API_KEY=test"},
				"--flows", flows.Path, "--model", "test", "--record", records, "--drain", "0s", "--log-level", "debug",
				"--var", "mcp_url="+calendar.URL, "--var", "mcp_token=demo", "--allow-host", "127.0.0.1")

			var said, complaints bytes.Buffer
			client := exec.CommandContext(t.Context(), python, "-B", "testdata/livekit/calls.py", test.call, test.flow)
			client.Env = append(os.Environ(), "PYTHONPATH=../../examples/livekit", "CALLFLOW_URL="+url+"/v1", "CALLFLOW_API_KEY="+key)
			client.Stdout, client.Stderr = &said, &complaints
			err := client.Run()
			log := stop()
			if err != nil || said.String() != test.want {
				t.Errorf("the call (%v) went\n%s\nwant\n%s\nLiveKit's log:\n%s\nthe server's:\n%s", err, &said, test.want, &complaints, log)
			}
			testkit.Equal(t, toolCalls(), test.tools)
			if test.call == "barge_in" && strings.Contains(log, "turn rolled back") {
				t.Errorf("a reply that was partly heard was rolled back:\n%s", log)
			}
			if replayed, err := exec.Command("callflow", "replay", records).CombinedOutput(); err != nil {
				t.Errorf("the record does not replay (%v):\n%s", err, replayed)
			}
		})
	}
}
