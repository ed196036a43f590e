package latency

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/drive/nomodel"
	"github.com/callflow/callflow/nodes"
)

type exchange struct {
	request *nodes.ModelRequest
	reply   nodes.ModelReply
}

// A script is a model that knows one turn. It gives the answers that the scenario did,
// whether it is asked for them one at a time, several together, or early.
type script []exchange

// position is the context key for the number of the question that the session is at.
type position struct{}

// Complete implements [nodes.Model].
func (s script) Complete(ctx context.Context, request *nodes.ModelRequest, onText func(string)) (nodes.ModelReply, error) {
	from, _ := ctx.Value(position{}).(int)
	if request.Speculative {
		from++
	}
	rest := s[min(from, len(s)):]
	reply := nomodel.Reply(request)
	index := slices.IndexFunc(rest, func(e exchange) bool { return e.request.Node == request.Node && e.request.Purpose == request.Purpose })
	if index >= 0 {
		reply = rest[index:].withLaterValues(request)
	}
	if onText != nil && reply.Text != "" {
		onText(reply.Text)
	}
	return reply, nil
}

// withLaterValues returns the first reply, with the other fields that its function has been given.
func (s script) withLaterValues(request *nodes.ModelRequest) nodes.ModelReply {
	reply := s[0].reply
	reply.Calls = slices.Clone(reply.Calls)
	for i, call := range reply.Calls {
		arguments, _ := document.ParseJSON([]byte(call.Arguments))
		own := propertiesOf(s[0].request, call.Name)
		for _, property := range propertiesOf(request, call.Name).Fields {
			if value := s[1:].valueFor(property); value != nil && own.Field(property.Key) == nil {
				arguments = arguments.With(property.Key, value)
				reply.Calls[i].Arguments = arguments.String()
			}
		}
	}
	return reply
}

// valueFor finds a later question's answer by the field's schema, since its name may have gained a number.
func (s script) valueFor(property document.Field) *document.Node {
	for _, later := range s {
		for _, call := range later.reply.Calls {
			given, _ := document.ParseJSON([]byte(call.Arguments))
			for _, asked := range propertiesOf(later.request, call.Name).Fields {
				suffix, named := strings.CutPrefix(property.Key, asked.Key)
				if named && strings.Trim(suffix, "_0123456789") == "" && asked.Value.String() == property.Value.String() {
					return given.Get(asked.Key)
				}
			}
		}
	}
	return nil
}

func propertiesOf(request *nodes.ModelRequest, name string) *document.Node {
	var parameters *document.Node
	for _, function := range request.Functions {
		if function.Name == name {
			parameters, _ = document.ParseJSON(function.Parameters) // nil has no properties
		}
	}
	return cmp.Or(parameters.Get("properties"), document.Object())
}
