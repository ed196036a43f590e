package behaviour

import (
	"encoding/json"
	"slices"

	"github.com/callflow/callflow/nodes"
)

// sessionNames are the system variables that code finds in dv.
var sessionNames = []string{
	"call_id", "chat_id", "call_type", "session_type", "session_duration", "session_duration_ms",
	"current_time", "current_time_ms", "current_node", "previous_node", "last_user_message", "tool_error",
}

func addressCode(a Action, call *nodes.ToolCall) error {
	call.Script = &nodes.Script{Code: a.Tool.Code, Variables: map[string]string{}}
	call.Script.Metadata, _ = a.Conversation()["metadata"].(json.RawMessage)
	for _, name := range slices.Concat(sessionNames, a.Vars.Names()) {
		if value, set := a.Vars.Lookup(name); set {
			call.Script.Variables[name] = value
		}
	}
	return nil
}
