package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/callflow/callflow/internal/testkit/voicetest"
)

// Each answer is a token of its own. The first and the third are charged, and the flow goes on whatever comes of that.
const crashVoiceFlow = `mcps: [{id: bank, url: "URL"}]
webhook_url: "{{hook_url}}"
start_node_id: one
nodes:
  - {id: one, say: "Question one?", always: first}
  - {id: first, type: mcp, mcp_id: bank, mcp_tool_name: charge, arguments: {token: "{{last_user_message}}"}, next: two}
  - {id: two, say: "Question two?", always: three}
  - {id: three, say: "Question three?", always: second}
  - {id: second, type: mcp, mcp_id: bank, mcp_tool_name: charge, arguments: {token: "{{last_user_message}}"}, next: four}
  - {id: four, say: "Question four?", always: bye}
  - {id: bye, type: end, say: Goodbye.}`

var crashVoiceReplies = []string{"Question one?", "Question two?", "Question three?", "Question four?", "Goodbye."}

func (c *crashTest) anyServer() string { return c.replicas[rand.IntN(len(c.replicas))].address() }

// phone holds calls, one after another. Any reply but the next question is a fault.
func (c *crashTest) phone(random *rand.Rand, socket bool) {
	for first := true; (first || !c.stopping.Load()) && !c.t.Failed(); first = false {
		call := &voicetest.Call{Server: c.anyServer, Key: threadsKey, Agent: "survey", ID: fmt.Sprint("call", random.Uint64()), Socket: socket}
		words := ""
		for _, want := range crashVoiceReplies {
			reply, err := call.Say(c.ctx, words)
			if err != nil || reply.Text != want {
				c.t.Errorf("%s (socket %t) got %q for %q, want %q: %v", call.ID, socket, reply.Text, words, want, err)
				return
			}
			words = fmt.Sprint("v", random.Uint64())
			dawdle()
			dawdle()
		}
		call.HangUp()
		c.mu.Lock()
		c.calls = append(c.calls, call.ID)
		c.mu.Unlock()
	}
}

// checkCalls wants each call reported as one, in order and whole. It returns the number of tool results that are unknown.
func (c *crashTest) checkCalls() (unknown int) {
	for _, id := range c.calls {
		webhooks := c.hooks.Await(c.ctx, id, "call_analyzed")
		if events := voicetest.Events(webhooks); !slices.Equal(events, allEvents) {
			c.t.Errorf("%s was reported by %v", id, events)
			continue
		}
		ended := webhooks[1].Get("call")
		var said []string
		for _, line := range ended.Get(`transcript_object.#(role=="agent")#.content`).Array() {
			said = append(said, line.Str)
		}
		if !slices.Equal(said, crashVoiceReplies) || ended.Get("disconnection_reason").Str != "agent_hangup" {
			c.t.Errorf("%s was reported as %s", id, ended.Raw)
		}
		unknown += len(ended.Get(`transcript_with_tool_calls.#(successful==false)#`).Array())
	}
	return unknown
}
