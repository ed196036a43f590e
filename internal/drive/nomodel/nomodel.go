// Package nomodel answers a session's requests where there is no model. It is
// apart from package drive so that the interpreter's live call can use it too.
package nomodel

import (
	"context"

	"github.com/callflow/callflow/nodes"
)

// Reply says the stand-in line, chooses nothing and finds nothing.
func Reply(request *nodes.ModelRequest) nodes.ModelReply {
	if request.Purpose.Speaks() {
		return nodes.ModelReply{Text: request.StandIn}
	}
	// The last function is "none" in a choice, and otherwise the only one.
	last := request.Functions[len(request.Functions)-1]
	return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: last.Name}}}
}

// Model gives [Reply] to every request.
type Model struct{}

// Complete implements [nodes.Model].
func (Model) Complete(_ context.Context, request *nodes.ModelRequest, _ func(string)) (nodes.ModelReply, error) {
	return Reply(request), nil
}
