package studio

import (
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
)

const (
	phoneFlow = "testdata/phone.yaml"
	card      = "4242424242424241"
)

// save returns the scenario that the call becomes, and its golden.
func (h *heldCall) save() (script, transcript string) {
	h.T.Helper()
	file := fetch[struct{ File string }](h.client, "POST", "calls/"+h.ID+"/scenario", "").File
	testkit.Contains(h.T, file, scenario.Suffix)
	return h.Read(file), h.Read(golden.PathOf(file))
}

func callUpToTheWarning(c *client) *heldCall {
	call := c.call("phone", "")
	call.give(`{"kind":"user","text":"Yes"}`)
	testkit.Equal(c.T, call.Caller, &callerQuestion{Collect: &keysWanted{Into: "card", Digits: 16, EndKey: "#", Secret: true}})
	call.give(`{"kind":"keypad","text":%q}`, card)
	testkit.Equal(c.T, call.Caller, &callerQuestion{Playing: true})
	return call
}

func TestALinePlaysOutAndSecretKeysStayOnTheServer(t *testing.T) {
	c := open(t, phoneFlow)
	call := callUpToTheWarning(c)
	call.give(`{"kind":"silence"}`)
	call.give(`{"kind":"result","id":%d,"text":"charged %s"}`, call.Tool.ID, card)
	shown := c.expect(200, "POST", "calls/"+call.ID+"/advance", "")
	script, transcript := call.save()
	testkit.Contains(t, script, "dtmf: \"9000000000000001\"")
	testkit.Contains(t, transcript, "keypad: ***", "enter paid")
	if all := shown + script + transcript; strings.Contains(all, card[:8]) {
		t.Errorf("the card is in:\n%s", all)
	}
}

func TestTheCallerCutsIn(t *testing.T) {
	c := open(t, phoneFlow)
	call := callUpToTheWarning(c)
	before := len(call.Steps)
	c.expect(422, "POST", "calls/"+call.ID+"/inputs", `{"kind":"user","cutIn":true,"text":"`+strings.Repeat("a", 300_000)+`"}`)
	call.follow("calls/"+call.ID+"/advance", "")
	testkit.Equal(t, len(call.Steps), before)

	call.give(`{"kind":"user","text":"stop","cutIn":true}`)
	_, transcript := call.save()
	testkit.Contains(t, transcript, "  cut: I will now charge your\n  user: stop\nenter cancelled")
}

func TestSilenceAndAMachineTakeTheirEdges(t *testing.T) {
	c := open(t, phoneFlow)
	for kind, want := range map[string]string{"long_silence": "enter gone (on_silence)", "voicemail": "enter message (on_voicemail)"} {
		call := c.call("phone", "")
		testkit.Equal(t, call.Caller, &callerQuestion{OnSilence: true, Voicemail: true})
		call.give(`{"kind":%q}`, kind)
		_, transcript := call.save()
		testkit.Contains(t, transcript, want)
		c.expect(422, "POST", "calls/"+call.ID+"/inputs", `{"kind":"long_silence"}`)
		testkit.Contains(t, c.expect(200, "POST", "calls/"+call.ID+"/advance", ""), `"busy":false`)
	}
}
