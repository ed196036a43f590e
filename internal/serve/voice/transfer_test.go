package voice_test

import (
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/serve/voice"
	"github.com/callflow/callflow/nodes"
)

// desk transfers whoever says "Agent.", with the given fields in the transfer's node.
func desk(fields string) string {
	return `
nodes:
  - {id: ask, say: Hello., edges: [{when: last_user_message == "Agent.", to: person}], else: stay}
  - {id: person, type: transfer_call, transfer_destination: "+14155550123", on_error: nobody, ` + fields + `}
  - {id: stay, say: Go on.}
  - {id: nobody, say: Nobody is free.}`
}

const (
	supportLine = "Transferring you to 24/7 support."
	nobody      = "Nobody is free."
)

func TestATransferThatIsTalkedOver(t *testing.T) {
	for name, talk := range map[string]func(*caller){
		"at a number in words": func(c *caller) { c.cutIn("Transferring you to twenty four seven", "right").want(transfer) },
		"twice, as the turn grows": func(c *caller) {
			c.cutIn("Transferring you", "right").want(transfer).reword("right thanks").want(transfer).reword("Right, thanks a lot").want(transfer)
		},
		"after its line, so it has failed": func(c *caller) { c.cutIn("Transferring you to twenty four seven support", "hello").want(nobody) },
		"before its line":                  func(c *caller) { c.reword("Agent. No wait, don't transfer me.").want("Go on.") },
	} {
		t.Run(name, func(t *testing.T) {
			everywhere(t, desk("say: "+supportLine), func(r *rig, protocol string) {
				talk(r.call(protocol, "c1").want("Hello.").say("Agent.").want(supportLine + transfer))
			})
		})
	}
}

func TestATransferWithNoLine(t *testing.T) {
	everywhere(t, desk(""), func(r *rig, protocol string) {
		r.call(protocol, "c1").want("Hello.").say("Agent.").want(transfer).reword("Agent. No wait.").want("Go on.")
	})
	everywhere(t, strings.Replace(desk(""), "else: stay", "else: person", 1), func(r *rig, protocol string) {
		r.call(protocol, "c1").want("Hello.").say("Agent.").want(transfer).say("Hello?").want(transfer).say("Anybody?").want(nobody)
	})
}

func TestAWarmTransferFailsRatherThanTurnCold(t *testing.T) {
	for _, kind := range []string{"warm_transfer", "agentic_warm_transfer"} {
		everywhere(t, desk("say: Hold on., transfer_option: {type: "+kind+"}"), func(r *rig, protocol string) {
			r.call(protocol, "c1").want("Hello.").say("Agent.").want("Hold on. " + nobody)
			r.wantLogged("no way to make a warm transfer")
		})
	}
}

func TestRetellGetsATransferWithTheLastWords(t *testing.T) {
	for fields, want := range map[string][2]string{"say: Hold on.": {"Hold on.", "Hold on."}, "prompt: Say so.": {"Let us talk.", "talk."}} {
		serve(t, desk(fields), voice.Options{}, func(r *rig) {
			c := r.call(protocols[0], "c1").want("Hello.").say("Agent.").want(want[0] + transfer)
			if got := c.sofar().lastFrame; got != want[1] {
				t.Errorf("the transfer came with %q, want %q", got, want[1])
			}
		})
	}
}

func TestTheResultOfAClientsTransfer(t *testing.T) {
	for want, results := range map[string][]string{
		"": {
			"", "COMPLETED", "ok", "Transfer initiated.", `{"failed": false}`, `{"success": true, "message": "no errors"}`, `{'success': True, 'error': None}`,
			`{"status": "transferred", "error": null}`, `"done"`, `{"type": "async_tool", "status": "finished", "result": "{\"ok\": true}"}`,
		},
		nobody: {
			"Error: busy", "The transfer failed", "An internal error occurred", "CANCELLED", `{"success": false}`, `{'success': False}`, "False",
			`{"success": true, "error": "SIP 486"}`, `{"result": {"status": "no-answer"}}`, "Couldn't complete it", "{}", "The line is engaged", `{"succ`,
			"The function `transfer_call` is not currently available.", "Unknown function: transfer_call - available tools: end_call",
		},
	} {
		for _, result := range results {
			for _, protocol := range protocols[1:] {
				serve(t, desk("say: Hold on."), voice.Options{}, func(r *rig) {
					r.call(protocol, "c1").want("Hello.").say("Agent.").want("Hold on." + transfer).toolGave(result).want(want).resend().want(want)
				})
			}
		}
	}
}

func TestAResultThatDoesNotEndItsRequest(t *testing.T) {
	for name, talk := range map[string]func(*caller){
		"a failure": func(c *caller) { c.add("agent", "Hold").addResult("busy").cutIn("", "hello").want(nobody) },
		"a success": func(c *caller) {
			c.add("agent", "Hold").addResult("ok").cutIn("", "thanks").want("").say("hello").want("")
		},
		"cancelled by an interruption":       func(c *caller) { c.add("agent", "Hold").addResult("CANCELLED").cutIn("", "right").want(transfer) },
		"under way, though its line was cut": func(c *caller) { c.add("agent", "Hold").addResult("IN_PROGRESS").cutIn("", "right").want(transfer) },
		"under way for too long": func(c *caller) {
			c.add("agent", "Hold on.").addResult("IN_PROGRESS").cutIn("", "hello").want("").pass(time.Minute)
			c.say("anybody").want(nobody)
		},
		"under way": func(c *caller) {
			c.add("agent", "Hold on.").addResult("IN_PROGRESS").cutIn("", "hello").want("")
			c.transcript[3]["content"] = `{"success": false}`
			c.resend().want(nobody)
		},
	} {
		t.Run(name, func(t *testing.T) {
			serve(t, desk("say: Hold on."), voice.Options{}, func(r *rig) {
				talk(r.call(protocols[1], "c1").want("Hello.").say("Agent.").want("Hold on." + transfer))
			})
		})
	}
}

func TestEachToolCallHasAChunkOfItsOwn(t *testing.T) {
	serve(t, `
nodes:
  - {id: press, type: subagent, prompt: Press., tools: [{type: press_digit, name: press, speak_after_execution: true}, {type: end_call, name: leave}]}`, voice.Options{}, func(r *rig) {
		r.think = func(request *nodes.ModelRequest) nodes.ModelReply {
			if request.Messages[len(request.Messages)-1].Role == "tool" {
				return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: "leave"}}}
			}
			return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: "press", Arguments: `{"digits": "1#"}`}}}
		}
		got := r.fetch("POST /v1/chat/completions", apiKey, `{"model": "agent", "stream": true, "messages": [{"role": "user", "content": "Press 1"}], "tools": [
			{"function": {"name": "send_dtmf_events", "parameters": {"properties": {"events": {"type": "array"}}}}}, {"function": {"name": "end_call"}}]}`)
		r.wantIn(got, `"tool_calls":[{"function":{"arguments":"{\"events\":[\"1\",\"#\"]}","name":"send_dtmf_events"}`, `"tool_calls":[{"function":{"arguments":"{}","name":"end_call"}`)
	})
}
