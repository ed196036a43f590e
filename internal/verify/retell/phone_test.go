package retell_test

import (
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

func TestACallThatMetAMachineReplaysAsTheSame(t *testing.T) {
	const steps = "> hello; agent Hello.; user Leave a message."
	for action, message := range map[string]string{
		"type: hangup": "", "type: static_text, text: Call us.": "Call us.", "type: prompt, text: Ask for a call.": "Please ring.",
	} {
		f := parse(t, "voicemail_option: {action: {"+action+"}}\nnodes: [{id: hello, say: Hello., always: bye}, {id: bye, type: end}]")
		result, err := logOf(t, steps+"; agent "+message, object{"disconnection_reason": nodes.EndedByVoicemail}).Replay(t.Context(), f)
		testkit.Must(t, err)
		testkit.Equal(t, verdictOf(result), "same: hello.")
		testkit.Equal(t, result.Ended, nodes.EndedByVoicemail)
		said := ""
		for _, event := range result.Events {
			if event.Kind == interpreter.EventAgent {
				said += event.Text
			}
		}
		testkit.Equal(t, said, "Hello."+message)

		saved, err := scenario.FromInputs(f, interpreter.Options{}, result.Inputs)
		testkit.Must(t, err)
		testkit.Must(t, scenario.Play(t.Context(), f, saved, scenario.Options{}).Err())
	}
}

func TestKeysReplay(t *testing.T) {
	f := parse(t, `
user_dtmf_options: {digit_limit: 2, termination_key: "#"}
nodes:
  - {id: first, say: One?, always: second}
  - {id: second, say: Two?, edges: [{when: 'last_user_message == "34"', to: right}, {when: 'last_user_message == "#"', to: skipped}]}
  - {id: right, type: end}
  - {id: skipped, type: end}`)
	for steps, want := range map[string]string{
		"dtmf 1; dtmf 2; dtmf #; > second; agent Two?; dtmf 3; dtmf 4; > right": "same: first second right.",
		"dtmf 1; dtmf 2; > second; dtmf #; agent Two?; dtmf 3; dtmf 4; > right": "same: first second right.",
		"dtmf #; > second; agent Two?; dtmf #; > skipped":                       "same: first second skipped.",
	} {
		result, err := logOf(t, "> first; agent One?; "+steps, nil).Replay(t.Context(), f)
		testkit.Must(t, err)
		testkit.Equal(t, verdictOf(result), want)
	}
}

func TestALineThatMustBeHeardPlaysOutOrIsCutInto(t *testing.T) {
	f := parse(t, `nodes: [{id: warn, say: Say stop., wait_until_heard: true, next: paid, edges: [{prompt: Stop, to: stopped}]}, {id: paid, type: end}, {id: stopped, type: end}]`)
	for steps, want := range map[string]string{
		"> paid": "same: warn paid.", "user Fine.; > paid": "same: warn paid.", "user Stop.; > stopped": "same: warn stopped.",
	} {
		result, err := logOf(t, "> warn; agent Say stop.; "+steps, nil).Replay(t.Context(), f)
		testkit.Must(t, err)
		testkit.Equal(t, verdictOf(result), want)
	}
}
