package voice_test

import (
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/serve/voice"
)

func TestMarkupThatThePlatformDropsCountsAsHeard(t *testing.T) {
	const said = `Thanks. <break time="1s"/> I found your order. Cancel it?`
	everywhere(t, `
nodes:
  - {id: a, say: 'Thanks. <break time="1s"/> I found your order.', next: b}
  - {id: b, say: "Cancel it?", always: c}
  - {id: c, type: end, say: Cancelled.}`, func(r *rig, protocol string) {
		r.call(protocol, "c1").want(said).cutIn("Thanks. I found your order. Cancel it?", "yes").want("Cancelled.<end>")
		r.call(protocol, "c2").want(said).cutIn("Thanks. I found your order.", "yes").want("Cancel it?")
	})
}

func TestTheCallersKeys(t *testing.T) {
	const source = `
user_dtmf_options: {termination_key: "#"}
nodes:
  - {id: a, say: "Code?", always: b}
  - {id: b, say: "Got {{last_user_message}}.", always: c}
  - {id: c, say: "And {{last_user_message}}."}`
	for _, protocol := range protocols[1:] {
		serve(t, source, voice.Options{}, func(r *rig) {
			r.call(protocol, "c1").want("Code?").say("DTMF: 12*3#").want("Got 12*3.").say("it is DTMF: 4").want("And it is DTMF: 4.")
			r.call(protocol, "c2").want("Code?").say("DTMF: 1").want("Got 1.").cutIn("Got", "DTMF: 2").want("And 2.")
			r.call(protocol, "c3").want("Code?").say("DTMF: #").want("Got #.")
		})
		serve(t, "allow_user_dtmf: false"+source, voice.Options{}, func(r *rig) {
			r.call(protocol, "c1").want("Code?").say("DTMF: 1#").want("").say("five").want("Got five.")
		})
	}
}

// quiet has nothing to say to the caller's first turn.
const quiet = `
nodes:
  - {id: a, say: Hello., always: b}
  - {id: b, say: "{{nothing}}", always: c}
  - {id: c, say: "You said {{last_user_message}}."}
default_dynamic_variables: {nothing: ""}`

func TestATurnWithNoWords(t *testing.T) {
	everywhere(t, quiet, func(r *rig, protocol string) {
		r.call(protocol, "c1").want("Hello.").say("Hold on.").want("").resend().want("").say("Monday").want("You said Monday.")

		c := r.call(protocol, "c2").want("Hello.").say("Hold on.").want("")
		r.pass(4 * time.Minute)
		if protocol != protocols[0] { // a socket that sends no pings would be closed
			r.pass(4 * time.Minute)
		}
		c.reword("Hold on. Friday").want("You said Friday.")
		if strings.Contains(r.fetch("GET /metrics", apiKey, ""), `purpose="remind"`) {
			t.Error("a reminder was made that nobody had asked for")
		}
	})
	serve(t, quiet, voice.Options{}, func(r *rig) {
		c := r.call(protocols[1], "c1").want("Hello.").say("Hold on.").want("")
		r.pass(10 * time.Second)
		c.resend().want("Let us talk.")
	})
}

func TestAReplyThatNoiseCutOffIsFinished(t *testing.T) {
	for _, protocol := range protocols[1:] {
		serve(t, booking, voice.Options{}, func(r *rig) {
			c := r.call(protocol, "c1").want(greeting).say("Monday").want(booked)
			c.add("agent", "One moment. Booked Monday.").add("developer", "Go on.").resend().want("More?").say("no").want("Goodbye now.<end>")
		})
	}
}
