package behaviour

import (
	"encoding/json"
	"net/http"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/nodes"
)

func addressCustom(a Action, call *nodes.ToolCall) error {
	endpoint, err := EndpointOf(a.Tool.Server, a.Vars)
	if err != nil {
		return err
	}
	call.Endpoint, endpoint.Method, endpoint.Retries = endpoint, a.Tool.Method, a.Tool.Retries
	switch {
	case endpoint.Method == http.MethodGet || endpoint.Method == http.MethodDelete:
		arguments, err := document.ParseJSON(call.Arguments)
		if err != nil {
			return err
		}
		for _, field := range arguments.Fields {
			if field.Value.Kind != document.Null && !a.configures(field.Key) {
				addQuery(endpoint, field.Key, field.Value.String())
			}
		}
	case a.Tool.ArgsAtRoot:
		endpoint.Body = call.Arguments
	default:
		endpoint.Body, err = json.Marshal(map[string]any{"name": call.Name, "args": call.Arguments, "call": a.Conversation()})
	}
	return err
}

// configures reports whether the author set a query parameter, which the model
// may then not add a second value for.
func (a Action) configures(name string) bool {
	for _, parameter := range a.Tool.Server.Query {
		if parameter.Name == name {
			return true
		}
	}
	return false
}
