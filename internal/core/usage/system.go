package usage

import (
	"slices"
	"time"

	"github.com/callflow/callflow/internal/core/variables"
)

// The session's variables that follow what happens in the call.
const (
	LastUserMessage = "last_user_message"
	ToolError       = "tool_error"
)

var (
	placeNames = []string{"current_node", "previous_node", "current_agent_state", "previous_agent_state"}
	callNames  = []string{"session_type", "call_type", "call_id", "chat_id"}
)

// System reports whether the session itself gives a variable its value.
func System(name string) bool {
	return name == LastUserMessage || name == ToolError || TellsTime(name) || NamesPlace(name) || slices.Contains(callNames, name)
}

// NamesPlace reports whether a variable holds the name of a node that the call is or was at.
func NamesPlace(name string) bool { return slices.Contains(placeNames, name) }

// TellsTime reports whether a variable follows the clock.
func TellsTime(name string) bool {
	_, clock := variables.Clock(name, time.Time{}, "UTC")
	return clock || name == "session_duration" || name == "session_duration_ms"
}
