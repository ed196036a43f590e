package interpreter

import (
	"cmp"
	"fmt"
	"strings"
)

// An utterance is a line of the transcript as Retell sends it. The times of its
// words are not known here.
type utterance struct {
	Role    string     `json:"role"`
	Content string     `json:"content"`
	Words   []struct{} `json:"words"`
}

type toolOutcome struct {
	Role       string `json:"role"`
	ToolCallID string `json:"tool_call_id"`
	Content    string `json:"content"`
}

// conversation is the `call` object of a custom function's request.
func (s *Session) conversation() map[string]any {
	id := s.flow.AgentID()
	call := map[string]any{
		"call_id": s.state.CallID, "call_type": s.callType(), "call_status": "ongoing", "start_timestamp": s.state.Started,
		"agent_id": id, "agent_name": cmp.Or(s.flow.Agent.Get("agent_name").String(), id), "agent_version": s.flow.AgentVersion(),
		"retell_llm_dynamic_variables": s.Variables(), "metadata": struct{}{},
	}
	if len(s.state.Metadata) > 0 {
		call["metadata"] = s.state.Metadata
	}
	s.addTranscript(call)
	if caller, phone := s.state.Vars.Lookup("user_number"); phone {
		own, _ := s.state.Vars.Lookup("agent_number")
		direction, _ := s.state.Vars.Lookup("direction")
		call["direction"] = cmp.Or(direction, "inbound")
		call["from_number"] = caller
		call["to_number"] = own
		if direction == "outbound" {
			call["from_number"], call["to_number"] = own, caller
		}
	}
	return call
}

func (s *Session) addTranscript(call map[string]any) {
	var text strings.Builder
	spoken, all := []utterance{}, []any{}
	for _, m := range s.dialogue() {
		if m.Tool != nil {
			all = append(all, Entry{Role: roleInvocation, ToolCallID: callID(m.ID), Name: m.Tool.Name, Arguments: m.Tool.Arguments})
			if m.Tool.Done {
				all = append(all, toolOutcome{Role: roleResult, ToolCallID: callID(m.ID), Content: m.Tool.Result})
			}
			continue
		}
		line, speaker := utterance{Role: roleUser, Content: m.User, Words: []struct{}{}}, "User"
		if m.Agent != "" {
			line.Role = roleAgent
			line.Content = m.Agent
			speaker = "Agent"
		}
		spoken, all = append(spoken, line), append(all, line)
		fmt.Fprintf(&text, "%s: %s\n", speaker, line.Content)
	}
	call["transcript"] = text.String()
	call["transcript_object"] = spoken
	call["transcript_with_tool_calls"] = all
}
