package interpreter

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/variables"
)

// A systemScope gives the variables that a session supplies itself, for names
// that are otherwise unset.
type systemScope Session

func (scope *systemScope) Lookup(name string) (string, bool) {
	s := (*Session)(scope)
	var value string
	switch name {
	case "last_user_message":
		value = s.state.LastUser
	case "tool_error":
		value = s.state.ToolError
	case "current_node", "current_agent_state":
		value = s.node.Name
	case "previous_node", "previous_agent_state":
		if previous := s.flow.ByID[s.state.Place.Previous]; previous != nil {
			value = previous.Name
		}
	case "session_duration":
		value = spokenDuration(s.elapsed())
	case "session_duration_ms":
		value = strconv.FormatInt(s.elapsed().Milliseconds(), 10)
	case "session_type", "call_type", "call_id", "chat_id":
		value = s.identity(name)
	default:
		if !strings.HasPrefix(name, "current_") || s.state.Now == 0 { // no input has told the time
			return "", false
		}
		zone := s.flow.Zone
		if chosen, _ := s.state.Vars.Lookup("system_timezone"); variables.Zone(chosen) != nil {
			zone = chosen
		}
		return variables.Clock(name, time.UnixMilli(s.state.Now), zone)
	}
	return value, value != ""
}

func (s *Session) identity(name string) string {
	if s.state.Chat {
		return map[string]string{"session_type": "chat", "chat_id": s.state.CallID, "call_id": s.state.CallID}[name]
	}
	callType := "web_call"
	if _, phone := s.state.Vars.Lookup("user_number"); phone {
		callType = "phone_call"
	}
	return map[string]string{"session_type": "voice", "call_type": callType, "call_id": s.state.CallID}[name]
}

func spokenDuration(d time.Duration) string {
	count := func(n time.Duration, unit string) string {
		if n != 1 {
			unit += "s"
		}
		return fmt.Sprintf("%d %s", n, unit)
	}
	text := count(d%time.Minute/time.Second, "second")
	if d >= time.Minute {
		text = count(d%time.Hour/time.Minute, "minute") + " " + text
	}
	if d >= time.Hour {
		text = count(d/time.Hour, "hour") + " " + text
	}
	return text
}

// conversation is the `call` object of a custom function's request.
func (s *Session) conversation() map[string]any {
	var text strings.Builder
	spoken, all := []Entry{}, []Entry{}
	for _, m := range s.state.History {
		if m.Tool != nil {
			all = append(all, Entry{Role: roleInvocation, ToolCallID: callID(m.ID), Name: m.Tool.Name, Arguments: m.Tool.Arguments})
			if m.Tool.Done {
				all = append(all, Entry{Role: roleResult, ToolCallID: callID(m.ID), Content: m.Tool.Result})
			}
			continue
		}
		entry, speaker := Entry{Role: roleUser, Content: m.User}, "User"
		if m.Agent != "" {
			entry, speaker = Entry{Role: roleAgent, Content: m.Agent}, "Agent"
		}
		spoken, all = append(spoken, entry), append(all, entry)
		fmt.Fprintf(&text, "%s: %s\n", speaker, entry.Content)
	}
	agent := s.flow.Agent
	call := map[string]any{
		"call_id": s.state.CallID, "call_status": "ongoing", "start_timestamp": s.state.Started,
		"agent_id": agent.Get("agent_id").String(), "agent_name": agent.Get("agent_name").String(),
		"agent_version": cmp.Or(agent.Get("version"), document.Scalar("0")), "retell_llm_dynamic_variables": s.Variables(),
		"transcript": text.String(), "transcript_object": spoken, "transcript_with_tool_calls": all,
	}
	if len(s.state.Metadata) > 0 {
		call["metadata"] = s.state.Metadata
	}
	call["call_type"], _ = s.state.Vars.Lookup("call_type")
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
