package interpreter_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/interpreter"
)

const echoFlow = `nodes: [{id: a, say: "Got {{last_user_message}}", always: a}]`

func (r *rig) press(keys string) *rig {
	return r.step(interpreter.Input{Kind: interpreter.InputKeypad, Text: keys})
}

func TestRemindersAndThenTheSilenceLimit(t *testing.T) {
	r := startRig(t, "reminder_trigger_ms: 5000\nreminder_max_count: 2\nend_call_after_silence_ms: 30000\n"+echoFlow).skip()
	r.silence(time.Second).want("silence 1s")
	r.silence(r.session.Patience()).want("silence 4s", "? remind").model("Hello?").want("agent Hello?")
	r.silence(r.session.Patience()).want("silence 5s", "? remind").modelFails("").skip()
	r.silence(r.session.Patience()).want("silence 20s", "ended inactivity", "! hang_up")
}

func TestTheDurationLimitIsForCallsAndNotChats(t *testing.T) {
	late := interpreter.Input{Kind: interpreter.InputUser, Text: "hi", At: rigTime.Add(2 * time.Hour)}
	startRig(t, echoFlow).skip().step(late).want("ended max_duration_reached", "! hang_up")
	startRigWith(t, parseFlow(t, echoFlow), interpreter.Options{Chat: true}).skip().step(late).want("user hi", "-> a (always)", "agent Got hi")
}

func TestKeysMakeATurn(t *testing.T) {
	turn := func(keys string) []string { return []string{"keypad " + keys, "-> a (always)", "agent Got " + keys} }
	startRig(t, echoFlow).skip().press("1").want(turn("1")...)
	startRig(t, "allow_user_dtmf: false\n"+echoFlow).skip().press("1").want()

	r := startRig(t, `user_dtmf_options: {digit_limit: 4, termination_key: "#", timeout_ms: 3000}`+"\n"+echoFlow).skip()
	r.press("05").want().press("46").want(turn("0546")...)
	r.press("7#").want(turn("7")...)
	r.press("8").silence(r.session.Patience()).want(append([]string{"silence 3s"}, turn("8")...)...)
}

func TestSystemVariables(t *testing.T) {
	f := parseFlow(t, `nodes: [{id: a, name: First, say: Hi., always: b}, {id: b, name: Second, say: Ho.}]`)
	r := startRigWith(t, f, interpreter.Options{CallID: "c1", Variables: map[string]string{"session_type": "pinned"}}).
		step(interpreter.Input{Kind: interpreter.InputUser, Text: "words", At: rigTime.Add(125 * time.Second)})
	check := func(want map[string]string) {
		t.Helper()
		for name, value := range want {
			if got, set := r.session.Variable(name); got != value || set != (value != "") {
				t.Errorf("%s is %q (set: %t), want %q", name, got, set, value)
			}
		}
	}
	check(map[string]string{
		"current_time": "Monday, June 1, 2026 at 9:07 AM PDT", "current_time_Europe/Berlin": "Monday, June 1, 2026 at 6:07 PM CEST",
		"current_hour": "9.12", "current_time_ms": "1780330025000", "current_node": "Second", "previous_node": "First",
		"session_duration": "2 minutes 5 seconds", "session_duration_ms": "125000", "session_type": "pinned",
		"call_id": "c1", "call_type": "web_call", "chat_id": "", "last_user_message": "words", "tool_error": "", "current_mood": "",
	})
	r.skip().step(interpreter.Input{Kind: interpreter.InputVariables, Variables: map[string]string{"system_timezone": "Asia/Tokyo", "user_number": "+1555"}}).
		want("set system_timezone Asia/Tokyo", "set user_number +1555")
	check(map[string]string{"current_time": "Tuesday, June 2, 2026 at 1:07 AM JST", "call_type": "phone_call"})
	r = startRigWith(t, f, interpreter.Options{CallID: "c2", Chat: true})
	check(map[string]string{"session_type": "chat", "chat_id": "c2", "call_type": ""})
}

func TestWithNoTimeGivenTheClockIsUnset(t *testing.T) {
	if now, set := afterTurns(t, parseFlow(t, echoFlow), 1).Variable("current_time"); set {
		t.Errorf("got %q", now)
	}
}

func TestAnOverrideBeatsALaterResult(t *testing.T) {
	startRig(t, lookupFlow).step(interpreter.Input{Kind: interpreter.InputVariables, Variables: map[string]string{"status": "forced"}}).skip().
		result(`{"status":"found"}`).want(`tool_result get {"status":"found"}`, "set status forced", "-> tell (next)", "agent forced; {{tool_error}}")
}

func TestEachLineHasItsNodesSpeechSettings(t *testing.T) {
	r := startRig(t, "voice_speed: 1.1\nnodes: [{id: a, say: Slow., voice_speed: 0.8, next: b}, {id: b, say: Usual.}]")
	if slow, usual := *r.effects[0].Speech.VoiceSpeed, *r.effects[1].Speech.VoiceSpeed; slow != 0.8 || usual != 1.1 {
		t.Errorf("got speeds %v and %v", slow, usual)
	}
}

func TestARefusedInputChangesNothing(t *testing.T) {
	r := startRig(t, echoFlow)
	before, _ := r.session.Save()
	for want, in := range map[string]interpreter.Input{
		"already started": {Kind: interpreter.InputStart},
		"unknown kind":    {Kind: "shout"},
		"the limit is":    {Kind: interpreter.InputUser, Text: strings.Repeat("a", 1<<20)},
		"nothing is":      {Kind: interpreter.InputModel, ID: 2},
		"needs a name":    {Kind: interpreter.InputOffer, Tools: []interpreter.OfferedTool{{}}},
	} {
		in.At = rigTime.Add(time.Minute)
		_, err := r.session.Step(in)
		if after, _ := r.session.Save(); err == nil || !strings.Contains(err.Error(), want) || string(after) != string(before) {
			t.Errorf("got %v, want %q and no change", err, want)
		}
	}
	r.step(interpreter.Input{Kind: interpreter.InputHangUp})
	if _, err := r.session.Step(interpreter.Input{Kind: interpreter.InputUser}); !errors.Is(err, interpreter.ErrEnded) {
		t.Errorf("after the end, got %v", err)
	}
}
