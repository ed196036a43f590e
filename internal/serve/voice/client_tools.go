package voice

import (
	"encoding/json"
	"slices"
	"strings"
)

// The names of the client's tools: Vapi's, the same in snake case, and LiveKit's.
var (
	hangUpTools   = []string{"endCall", "end_call"}
	transferTools = []string{"transferCall", "transfer_call"}
	keypadTools   = []string{"dtmf", "press_digit", "send_dtmf_events"}
	confirmTools  = []string{"confirm_turn"}
)

// The id of a call of the client's tool says what it is for, so that no result is taken for another's.
const (
	toolCallPrefix  = "call_cf_"
	forHangUp       = "end"
	forTransfer     = "xfer"
	forKeys         = "keys"
	forConfirmation = "turn"
)

func toolCallID(purpose, reply string) string { return toolCallPrefix + purpose + "_" + reply }

type clientTool struct {
	Name       string `json:"name"`
	Parameters struct {
		Properties map[string]json.RawMessage `json:"properties"`
	} `json:"parameters"`
}

// runsTools is false for a request whose client would ignore a tool call.
func (b *completionRequest) runsTools() bool { return string(b.ToolChoice) != `"none"` }

func (b *completionRequest) tool(names []string) *clientTool {
	for i := range b.Tools {
		if b.runsTools() && slices.Contains(names, b.Tools[i].Function.Name) {
			return &b.Tools[i].Function
		}
	}
	return nil
}

// arguments gives value to the tool's only parameter, or else to the usual one.
// A list of keys gets them one by one.
func (t *clientTool) arguments(parameter, value string) object {
	if len(t.Parameters.Properties) == 1 {
		for parameter = range t.Parameters.Properties {
		}
	}
	switch {
	case field(t.Parameters.Properties[parameter], "type") != "array":
		return object{parameter: value}
	case slices.Contains(keypadTools, t.Name):
		return object{parameter: slices.DeleteFunc(strings.Split(value, ""), func(key string) bool { return !strings.Contains("0123456789*#ABCD", key) })}
	default:
		return object{parameter: []string{value}}
	}
}
