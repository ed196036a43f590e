package voice_test

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/serve/voice"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const (
	greeting   = "This is Maple. Which day?"
	booked     = "One moment. Booked Monday. More?"
	bookMonday = `book{"day":"Monday"}`
	transfer   = "<transfer +14155550123>"
)

// everywhere runs a test over each protocol.
func everywhere(t *testing.T, source string, test func(r *rig, protocol string)) {
	for _, protocol := range protocols {
		t.Run(protocol, func(t *testing.T) { serve(t, source, voice.Options{}, func(r *rig) { test(r, protocol) }) })
	}
}

func TestTurns(t *testing.T) {
	for name, talk := range map[string]func(*caller){
		"a resend while the tool runs": func(c *caller) { c.now("One moment.…").resend().want(booked) },
		"a resend afterwards":          func(c *caller) { c.want(booked).resend().now(booked) },
		"a resend on a new connection": func(c *caller) { c.drop(); c.resend().want(booked) },
		"new punctuation":              func(c *caller) { c.want(booked).reword("monday.").now(booked) },
		"more words while it runs":     func(c *caller) { c.reword("Monday at noon").want("Booked Monday. More?") },
		"more words afterwards":        func(c *caller) { c.want(booked).cutIn("", "at noon").want("Booked Monday. More?") },
		"words over the filler":        func(c *caller) { c.cutIn("One", "at noon").want("Booked Monday. More?") },
		"only the filler was heard":    func(c *caller) { c.want(booked).cutIn("One moment.", "no").want("Booked Monday. More?") },
		"part of the reply was heard":  func(c *caller) { c.want(booked).cutIn("One moment. Booked", "no").want("Goodbye now.<end>") },
		"an unheard goodbye": func(c *caller) {
			c.want(booked).say("no").want("Goodbye now.<end>").resend().now("Goodbye now.<end>").reword("no wait").want("Let us talk.")
		},
		"a goodbye that is cut off": func(c *caller) { c.want(booked).say("no").cutIn("Goodbye", "wait").want("<end>") },
		"the model's first word": func(c *caller) {
			c.want(booked).say("yes").pass(tick)
			c.now("Let …").say("sorry").want("Let us talk.")
		},
		"an unheard transfer": func(c *caller) {
			c.want(booked).say("person").want("Putting you through." + transfer).reword("person no wait").want("Let us talk.")
		},
		"a transfer that is cut off, and then fails": func(c *caller) {
			c.want(booked).say("person").cutIn("Putting", "thanks").want(transfer).say("hello").want("Nobody is free.")
		},
		"a transfer that fails": func(c *caller) {
			c.want(booked).say("person").want("Putting you through." + transfer).say("hello").want("Nobody is free.")
		},
	} {
		t.Run(name, func(t *testing.T) {
			everywhere(t, booking, func(r *rig, protocol string) {
				talk(r.call(protocol, "c1").want(greeting).say("Monday"))
				r.wantRuns(bookMonday)
			})
		})
	}
}

func TestACallWithAnIDSurvivesEditsOfItsTranscript(t *testing.T) {
	for _, protocol := range protocols[:2] {
		serve(t, booking, voice.Options{}, func(r *rig) {
			c := r.call(protocol, "c1").want(greeting).say("Monday").want(booked).reword("Sunday").want("Booked Monday. More?")
			c.transcript[1]["content"] = "On Sunday" // corrected after it was answered
			c.say("yes").want("Let us talk.").say("go on").want("Let us talk.")
			c.transcript = c.transcript[2:] // a window over the latest turns
			r.pass(0)
			c.say("and on").now("…").want("Let us talk.")
			r.wantRuns(bookMonday)
			if strings.Count(r.logged(), "turn rolled back") != 1 {
				t.Errorf("a turn that was heard was rolled back:\n%s", r.logged())
			}
		})
	}
}

func TestKeypadAndSMS(t *testing.T) {
	everywhere(t, `
nodes:
  - {id: a, say: Hello., always: press}
  - {id: press, type: press_digit, prompt: Press one., edges: [{prompt: Done, to: text}]}
  - {id: text, type: sms, say: Your code is 5., on_error: failed}
  - {id: failed, say: "{{tool_error}}"}`, func(r *rig, protocol string) {
		r.think = pressThenLeave
		c := r.call(protocol, "c1").want("Hello.").say("For sales press 1").want("<press 1>")
		c.say("Sales").want("Error: the voice client offers no way to send_sms")
	})
}

func TestAChangedFlowServesNewCallsOnly(t *testing.T) {
	everywhere(t, booking, func(r *rig, protocol string) {
		old := r.call(protocol, "old").want(greeting)
		r.writeFlow("nodes: [{id: a, say: Second.}]")
		r.call(protocol, "new").want("Second.").drop()
		r.writeFlow("nodes: [{id: a, say: Third., next: nowhere}]")
		r.call(protocol, "newer").want("Second.").drop()
		r.wantLogged("flow is broken")
		old.drop()
		old.say("Monday").want(booked)
	})
}

func TestShutdownDrainsCalls(t *testing.T) {
	for _, protocol := range protocols[:2] {
		serve(t, booking, voice.Options{}, func(r *rig) {
			c := r.call(protocol, "c1").want(greeting)
			var stopping sync.WaitGroup
			start := time.Now()
			stopping.Go(func() { r.shutDown(time.Hour) })
			r.pass(time.Second)
			r.wantIn(r.fetch("GET /healthz", "", ""), "503", "draining")
			r.wantIn(r.fetch("GET /llm-websocket/"+apiKey+"/agent/c2", "", ""), "503", "shutting_down")
			r.wantIn(r.fetch("POST /v1/chat/completions", apiKey, `{"model": "agent", "messages": []}`), "503", "shutting_down")
			c.drop()
			c.say("Monday").want(booked).say("no").now("Goodbye now.<end>").drop()
			stopping.Wait()
			if time.Since(start) > 3*time.Second {
				t.Errorf("the drain took %v", time.Since(start))
			}
			r.wantLogged(`"reason":"agent_hangup"`)
		})
	}
}

func TestShutdownCutsOffWhatOutlastsIt(t *testing.T) {
	serve(t, booking, voice.Options{}, func(r *rig) {
		r.call(protocols[0], "c1").want(greeting)
		r.shutDown(10 * time.Second)
		r.wantLogged(`"reason":"server_shutdown"`)
	})
}

func TestRefusals(t *testing.T) {
	serve(t, booking, voice.Options{MaxCalls: 1}, func(r *rig) {
		const post, hello = "POST /v1/chat/completions", `{"model": "agent", "messages": []}`
		for _, test := range [][4]string{
			{"GET /healthz", "", "", "200"},
			{post, "", hello, "401"},
			{post, apiKey + "x", hello, "invalid_api_key"},
			{"GET /v1/models", "", "", "401"},
			{"GET /v1/models", otherKey, "", `"id":"agent"`},
			{"GET /metrics", "", "", "401"},
			{"GET /metrics", otherKey, "", "403"},
			{"GET /llm-websocket/" + apiKey + "x/agent/c1", "", "", "401"},
			{"GET /llm-websocket/" + apiKey + "/agnet/c1", "", "", "404"},
			{"GET /llm-websocket/" + apiKey + "/agent/" + strings.Repeat("c", 201), "", "", "200 bytes"},
			{"GET /llm-websocket/" + apiKey + "/agent/c1", "", "", "426"},
			{post, apiKey, `{"model": "agnet", "messages": []}`, `did you mean \"agent\"`},
			{post, apiKey, `{"messages": []}`, "model must be the id of an agent"},
			{post, apiKey, `{"model": "agent"}`, "messages is missing"},
			{post, apiKey, `{"model": "agent", "messages": "hi"}`, "messages cannot be a JSON string"},
			{post, apiKey, `{"model": `, "not JSON"},
			{post, apiKey, `{"model": "agent", "messages": [{"role": "user", "content": "` + strings.Repeat("a", 101<<10) + `"}]}`, "turn_too_long"},
			{post, apiKey, strings.Repeat(" ", 4<<20+1), "413"},
			{post, apiKey, hello, greeting},
			{post, apiKey, hello, "429"},
		} {
			r.wantIn(r.fetch(test[0], test[1], test[2]), test[3])
		}
		r.pass(15 * time.Minute)
		r.wantIn(r.fetch(post, "", hello, "X-API-Key", apiKey), greeting)
	})
}

func TestTelemetry(t *testing.T) {
	serve(t, booking, voice.Options{}, func(r *rig) {
		r.call(protocols[0], "c1").want(greeting).say("Monday").want(booked).say("yes").say("well").want("Let us talk.")
		const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
		r.fetch("POST /v1/chat/completions", apiKey, `{"model": "agent", "messages": []}`, "Traceparent", "00-"+trace+"-00f067aa0ba902b7-01")
		r.wantIn(r.fetch("GET /metrics", apiKey, ""),
			`callflow_calls_active{agent="agent",channel="retell"} 1`,
			`callflow_turn_seconds_count{agent="agent",channel="retell",outcome="ok"} 3`,
			`callflow_turn_seconds_count{agent="agent",channel="retell",outcome="cancelled"} 1`,
			`callflow_turn_first_words_seconds_sum{agent="agent",channel="retell"} 0.1`,
			`callflow_model_seconds_count{outcome="cancelled",purpose="reply"} 1`,
			`callflow_model_first_token_seconds_sum{purpose="reply"} 0.1`,
			`callflow_tool_seconds_sum{kind="mcp",outcome="ok",tool="book"} 0.1`)
		names, spans := map[any]string{}, r.spans.Ended()
		for _, span := range spans {
			names[span.SpanContext().SpanID()] = span.Name()
		}
		counts := map[string]int{}
		for _, span := range spans {
			counts[names[span.Parent().SpanID()]+"/"+span.Name()]++
		}
		if counts["/turn"] != 5 || counts["turn/model"] != 2 || counts["turn/tool"] != 1 || spans[len(spans)-1].SpanContext().TraceID().String() != trace {
			t.Errorf("the spans are %v, the last in trace %v", counts, spans[len(spans)-1].SpanContext().TraceID())
		}
		if strings.Contains(r.logged(), "Monday") {
			t.Errorf("the log holds the caller's words:\n%s", r.logged())
		}
	})
}

func TestATurnWithAProblemCountsAsAnError(t *testing.T) {
	serve(t, "nodes: [{id: a, prompt: Greet.}]", voice.Options{}, func(r *rig) {
		r.think = func(*nodes.ModelRequest) nodes.ModelReply { return nodes.ModelReply{} }
		r.call(protocols[0], "c1").want("Sorry, I'm having trouble right now. Could you say that again?").drop()
		r.wantIn(r.fetch("GET /metrics", apiKey, ""), `callflow_turn_seconds_count{agent="agent",channel="retell",outcome="error"} 1`)
		r.wantLogged("the model gave no words")
	})
}

func TestARecordReplaysAndHoldsWhatWasSpoken(t *testing.T) {
	dir := t.TempDir()
	serve(t, booking, voice.Options{RecordDir: dir}, func(r *rig) {
		c := r.call(protocols[0], "..%2Fc1").want(greeting).say("Monday").cutIn("One", "please").want("Booked Monday. More?")
		c.platform.(*retell).send(object{"interaction_type": "update_only", "transcript": c.add("agent", "Booked").transcript})
		c.drop()
	})
	files, _ := filepath.Glob(filepath.Join(dir, "*c1*.record.jsonl"))
	if len(files) != 1 {
		t.Fatalf("the records are %v", files)
	}
	loaded, err := record.Load(files[0])
	if err != nil {
		t.Fatal(err)
	}
	result, err := loaded.Replay(nil)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, entry := range interpreter.Transcript(loaded.Flow, result.Events) {
		if entry.Role == "agent" || entry.Role == "user" {
			lines = append(lines, entry.Content)
		}
	}
	if got, want := strings.Join(lines, "|"), greeting+"|Monday|One|please|Booked"; got != want {
		t.Errorf("the record says %q, want %q", got, want)
	}
}
