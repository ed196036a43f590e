package llm

import (
	"encoding/json"
	"fmt"
)

// signCalls gives earlier calls the signature that Google provides for calls
// that Gemini did not make. A flow's own nodes make many of them.
func signCalls(c *completion) {
	for _, m := range c.Messages {
		for i := range m.Calls {
			m.Calls[i].ExtraContent = json.RawMessage(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)
		}
	}
}

// shortenCallIDs numbers the calls with ids of nine letters and digits, as Mistral wants.
func shortenCallIDs(c *completion) {
	short := map[string]string{}
	count := 0
	for i, m := range c.Messages {
		for j, call := range m.Calls {
			count++
			short[call.ID] = fmt.Sprintf("call%05d", count)
			m.Calls[j].ID = short[call.ID]
		}
		c.Messages[i].CallID = short[m.CallID]
	}
}

// alternateRoles makes the chat a series of rounds: the user speaks, any calls
// get their results, and the assistant speaks. The strictest templates take no other.
func alternateRoles(c *completion) {
	var out []message
	for _, m := range c.Messages {
		if len(out) == 0 {
			out = append(out, m)
			continue
		}
		last := &out[len(out)-1]
		switch {
		case m.Role == last.Role && m.isSpeech() && last.isSpeech():
			last.Content = new(*last.Content + "\n" + *m.Content)
		case m.Role == "assistant" && last.Role == "system":
			out = append(out, message{Role: "user", Content: new("(The conversation begins.)")}, m)
		case m.Role == "assistant" && last.Role == "assistant":
			out = append(out, message{Role: "user", Content: new("(The caller has said nothing more.)")}, m)
		case m.Role == "user" && last.Role == "tool":
			// No words, since a model may imitate them aloud.
			out = append(out, message{Role: "assistant", Content: new("...")}, m)
		default:
			out = append(out, m)
		}
	}
	c.Messages = out
}

func (m message) isSpeech() bool { return m.Role != "tool" && len(m.Calls) == 0 }
