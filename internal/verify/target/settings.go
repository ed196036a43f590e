package target

import (
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
)

// A setting is a field that has no effect, or less than it should, on some targets.
type setting struct {
	// path is keys, joined by dots.
	path    string
	on      []Target
	outcome string
	// usual is a value that asks for nothing, beside those that are off or empty.
	usual string
}

const (
	notSent       = "is not sent to the platform"
	atNextRequest = "acts only when the platform next asks for a reply"
	noMachine     = "since the protocol reports no machine"
	noClock       = "has no effect, since a thread waits for its next message without a limit"
)

// A thread is written, so nobody expects sound of it.
var speechSettings = []setting{
	{path: "voice_speed", on: voice, outcome: notSent, usual: "1"},
	{path: "stt_mode", on: voice, outcome: notSent},
	{path: "custom_stt_config", on: voice, outcome: notSent},
	{path: "enable_typing_sound", on: voice, outcome: notSent},
	{path: "allow_dtmf_interruption", on: voice, outcome: notSent},
	{path: "interruption_sensitivity", on: []Target{OpenAI}, outcome: notSent},
	{path: "responsiveness", on: []Target{OpenAI}, outcome: notSent},
	{path: "reminder_trigger_ms", on: []Target{OpenAI}, outcome: notSent + ", which keeps the time itself"},
	{path: "reminder_trigger_ms", on: []Target{Threads}, outcome: noClock},
}

var agentSettings = slices.Concat(speechSettings, []setting{
	{path: "max_call_duration_ms", on: voice, outcome: atNextRequest, usual: "3600000"},
	{path: "max_call_duration_ms", on: []Target{Threads}, outcome: noClock, usual: "3600000"},
	{path: "end_call_after_silence_ms", on: voice, outcome: atNextRequest, usual: "600000"},
	{path: "end_call_after_silence_ms", on: []Target{Threads}, outcome: noClock, usual: "600000"},
	{path: "user_dtmf_options", on: []Target{RetellSocket, Threads}, outcome: "has no effect, since key presses do not arrive as such"},
	{path: "user_dtmf_options.timeout_ms", on: []Target{OpenAI}, outcome: notSent + ", which decides when an entry is complete"},
	{path: "voicemail_option", on: voice, outcome: "has no effect, " + noMachine + "; set it on the platform"},
	{path: "enable_voicemail_detection", on: voice, outcome: "has no effect, " + noMachine + "; set it on the platform"},
	{path: "webhook_url", on: []Target{Threads}, outcome: "is not called; follow a thread with stream-events"},
	{path: "post_call_analysis_data", on: []Target{Threads}, outcome: "is not applied, since only voice calls are analysed"},
	{path: "data_storage_setting", on: []Target{Threads}, outcome: "is not applied: a thread is kept whole, for --keep-threads", usual: "everything"},
})

var nodeSettings = slices.Concat(speechSettings, []setting{
	{path: "collect", on: []Target{RetellSocket, Threads}, outcome: "gets nothing, since key presses do not arrive as such"},
	{path: "collect.timeout_ms", on: []Target{OpenAI}, outcome: notSent + ", which decides when an entry is complete"},
	{path: "on_silence", on: []Target{OpenAI}, outcome: "is taken only if the client asks for a reply after each silence"},
	{path: "on_silence", on: []Target{Threads}, outcome: noClock},
	{path: "on_voicemail", on: All, outcome: "is never taken, " + noMachine},
	{path: "wait_until_heard", on: []Target{OpenAI}, outcome: "holds the call until the client asks for a reply after a silence, since the protocol does not say when a line has played out"},
	{path: "wait_until_heard", on: []Target{Threads}, outcome: "has no effect: a thread is written, so next is taken at once"},
})

var flowSettings = []setting{
	{path: "model_slow_message", on: []Target{Threads}, outcome: "is not said, since a thread is written"},
	{path: "begin_after_user_silence_ms", on: voice, outcome: atNextRequest},
	{path: "begin_after_user_silence_ms", on: []Target{Threads}, outcome: noClock},
}

func (f *finder) settings(source *document.Node, settings []setting) {
	for _, s := range settings {
		value := source
		for key := range strings.SplitSeq(s.path, ".") {
			value = value.Get(key)
		}
		if !slices.Contains([]string{"", "false", "[]", "{}", s.usual}, value.String()) {
			f.add(value.Pos, s.on, "%s %s", s.path, s.outcome)
		}
	}
}
