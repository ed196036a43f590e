package interpreter

import (
	"maps"
	"slices"

	"github.com/callflow/callflow/nodes"
)

// What crosses between a session and its host is copied, so that neither can
// change the other's.

func copyCall(call *nodes.ToolCall) *nodes.ToolCall {
	copied := *call
	copied.Arguments = slices.Clone(call.Arguments)
	copied.Settings = slices.Clone(call.Settings)
	if call.Endpoint != nil {
		copied.Endpoint = new(*call.Endpoint)
		copied.Endpoint.Header = maps.Clone(call.Endpoint.Header)
		copied.Endpoint.Body = slices.Clone(call.Endpoint.Body)
	}
	if call.Script != nil {
		copied.Script = new(*call.Script)
		copied.Script.Variables = maps.Clone(call.Script.Variables)
		copied.Script.Metadata = slices.Clone(call.Script.Metadata)
	}
	return &copied
}
