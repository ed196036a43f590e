// Package nomodel answers a session's requests where there is no model. It is
// apart from package drive so that the interpreter's live call can use it too.
package nomodel

import (
	"cmp"
	"context"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/nodes"
)

// Reply says the stand-in line, chooses nothing and finds nothing.
func Reply(request *nodes.ModelRequest) nodes.ModelReply {
	if request.Purpose.Speaks() {
		return nodes.ModelReply{Text: request.StandIn}
	}
	// The last function is "none" in a choice, and otherwise the only one.
	last := request.Functions[len(request.Functions)-1]
	call := nodes.FunctionCall{Name: last.Name}
	if blanks := Blanks(last); len(blanks.Fields) > 0 {
		call.Arguments = blanks.String()
	}
	return nodes.ModelReply{Calls: []nodes.FunctionCall{call}}
}

// Blanks returns what an extraction asks to be given for the values that were not found.
func Blanks(function nodes.Function) *document.Node {
	blanks := document.Object()
	if function.Kind != nodes.FunctionExtract {
		return blanks
	}
	parameters, _ := document.ParseJSON(function.Parameters)
	for _, property := range cmp.Or(parameters.Get("properties"), document.Object()).Fields {
		if blank := property.Value.Get("default"); blank != nil {
			blanks = blanks.With(property.Key, blank)
		}
	}
	return blanks
}

// Model gives [Reply] to every request.
type Model struct{}

// Complete implements [nodes.Model].
func (Model) Complete(_ context.Context, request *nodes.ModelRequest, _ func(string)) (nodes.ModelReply, error) {
	return Reply(request), nil
}
