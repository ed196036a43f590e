package voice_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/callflow/callflow/internal/serve/voice"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/nodes"
)

func (r *rig) dialRetell(path string, details object) (*caller, *retell) {
	socket := &retell{rig: r, path: path}
	return &caller{rig: r, platform: socket, latest: socket.greeting(details)}, socket
}

func (s *retell) wantOthers(want ...string) {
	s.Helper()
	s.locked(func() {
		if got, want := strings.Join(s.others, "\n"), strings.Join(want, "\n"); got != want {
			s.Errorf("the other frames are\n%s\nwant\n%s", got, want)
		}
		s.others = nil
	})
}

const config = `{"config":{"auto_reconnect":true,"call_details":true},"response_type":"config"}`

func TestRetellFrames(t *testing.T) {
	serve(t, strings.Replace(booking, "id: done\n", "id: done\n    interruption_sensitivity: 0\n", 1), voice.Options{}, func(r *rig) {
		c, socket := r.dialRetell(apiKey+"/agent/c1", object{})
		r.must(socket.conn.Write(r.Context(), websocket.MessageText, []byte("not JSON")))
		socket.send(object{"interaction_type": "of_the_future"})
		socket.send(object{"interaction_type": "ping_pong", "timestamp": 1703302407333})
		c.want(greeting).say("Monday").want(booked).resend().want(booked)
		socket.send(object{"interaction_type": "response_required", "response_id": 1, "transcript": c.transcript[:1]}) // stale
		c.say("yes").want("Let us talk.")
		const firm, usual = `{"agent_config":{"interruption_sensitivity":0},"response_type":"update_agent"}`,
			`{"agent_config":{"interruption_sensitivity":1},"response_type":"update_agent"}`
		socket.wantOthers(config,
			`{"response_type":"ping_pong","timestamp":1703302407333}`,
			`{"arguments":"{\"day\":\"Monday\"}","name":"book","response_type":"tool_call_invocation","tool_call_id":"call_6"}`,
			`{"content":"{\"day\":\"Monday\"}","response_type":"tool_call_result","successful":true,"tool_call_id":"call_6"}`,
			firm, usual, firm, usual) // the second reply has the filler again
	})
}

func TestRetellCallDetails(t *testing.T) {
	serve(t, `nodes: [{id: a, say: "{{name}} {{id}} {{user_number}} {{call_id}}", always: b}, {id: b, say: "{{name}}"}]`, voice.Options{}, func(r *rig) {
		details := object{
			"direction": "outbound", "from_number": "+1415", "to_number": "+1650",
			"retell_llm_dynamic_variables": object{"name": "Ada", "id": uint64(12345678901234567890)},
		}
		c, _ := r.dialRetell(apiKey+"/agent/c1", details)
		c.now("Ada 12345678901234567890 +1650 c1")

		late, socket := r.dialRetell(apiKey+"/agent/c2", nil)
		late.want("…").want("{{name}} {{id}} {{user_number}} c2")
		socket.send(object{"interaction_type": "call_details", "call": details})
		late.say("hi").want("Ada")
	})
}

func TestRetellReconnects(t *testing.T) {
	serve(t, booking, voice.Options{}, func(r *rig) {
		c, socket := r.dialRetell(apiKey+"/agent/c1", object{})
		c.want(greeting).say("Monday").now("One moment.…").drop()
		r.pass(10 * time.Second)
		socket.send(object{"interaction_type": "call_details", "call": object{}})
		c.want(booked) // the rest of the reply, and no second greeting

		stranger, _ := r.dialRetell(otherKey+"/agent/c1", object{})
		stranger.want(greeting).drop()

		socket.dial() // the old socket has not been seen to die
		c.say("person").want("Putting you through." + transfer).drop()
		r.pass(30 * time.Second)
		r.wantRuns(bookMonday)
		r.wantLogged(`"reason":"call_transfer"`)
		r.wantLogged(`"reason":"user_hangup"`)
	})
}

func TestRetellReminders(t *testing.T) {
	serve(t, "reminder_trigger_ms: 4000\n"+booking, voice.Options{}, func(r *rig) {
		c, socket := r.dialRetell(apiKey+"/agent/c1", object{})
		remind := func(heard string) *caller {
			c.latest = socket.request("reminder_required", c.add("agent", heard).transcript)
			return c
		}
		r.pass(time.Minute) // Retell keeps the time
		socket.wantOthers(config, `{"agent_config":{"reminder_trigger_ms":4000},"response_type":"update_agent"}`)
		remind(greeting).want("Let us talk.")
		remind("Let us").want("") // one reminder is all that the flow allows
		c.say("Monday")
		remind("One moment.").want("Booked Monday. More?")
		r.wantRuns(bookMonday)
	})
}

func TestRetellLetsTheCallerBegin(t *testing.T) {
	serve(t, "start_speaker: user\nnodes: [{id: a, prompt: Help.}]", voice.Options{}, func(r *rig) {
		r.call(protocols[0], "c1").want("").say("Hello").want("Let us talk.")
	})
}

func TestACallFromBeforeARestartRepeatsNoTool(t *testing.T) {
	everywhere(t, booking, func(r *rig, protocol string) {
		c := r.call(protocol, "c1").want(greeting)
		c.add("agent", greeting).add("user", "Monday").cutIn(booked, "yes").want(greeting)
		r.wantRuns()
		r.wantLogged("has a history")
	})
}

func TestAHoldingLineIsSaidInAnOpenReplyAndTheWaitIsInTheSpan(t *testing.T) {
	const source = "model_slow_message: Let me see.\nreminder_trigger_ms: 1000\nnodes: [{id: ask, say: Hello.}]"
	serve(t, source, voice.Options{}, func(r *rig) {
		r.think = func(*nodes.ModelRequest) nodes.ModelReply {
			time.Sleep(5 * time.Second)
			return nodes.ModelReply{Text: "Nine."}
		}
		c, _ := r.dialRetell(apiKey+"/agent/c1", object{})
		c.want("Hello.")
		for _, words := range []string{"When?", "And tomorrow?"} {
			c.say(words).want("…").want("Let me see.…").pass(time.Minute) // and no reminder comes unasked
			c.now("Let me see. Nine.")
		}
		spans := r.spans.Ended()
		testkit.Contains(t, fmt.Sprint(spans[len(spans)-1].Attributes()), "callflow.wait.reply_ms")
	})
}
