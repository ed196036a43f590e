package interpreter

import (
	"fmt"
	"strconv"
	"strings"
	"time"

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
		return variables.Clock(name, time.UnixMilli(s.state.Now), s.state.Vars.ZoneName())
	}
	return value, value != ""
}

func (s *Session) identity(name string) string {
	if s.state.Chat {
		return map[string]string{"session_type": "chat", "chat_id": s.state.CallID, "call_id": s.state.CallID}[name]
	}
	return map[string]string{"session_type": "voice", "call_type": s.callType(), "call_id": s.state.CallID}[name]
}

func (s *Session) callType() string {
	if _, phone := s.state.Vars.Lookup("user_number"); phone {
		return "phone_call"
	}
	return "web_call"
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
