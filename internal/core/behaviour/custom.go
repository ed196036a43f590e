package behaviour

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

func init() {
	toolBehaviours[nodes.ToolCustom] = toolBehaviour{load: loadCustom, address: addressCustom}
}

func loadCustom(l *loader.Loader, tool *graph.Tool) {
	source, fields := tool.Source, tool.Type.Fields
	tool.Timeout = l.Milliseconds(source, fields.Get("timeout_ms"))
	tool.Server = l.Endpoint(source, "a custom function", tool.Timeout)
	tool.ArgsAtRoot = l.Switch(source, fields.Get("args_at_root"))
	tool.Retries = l.Number(source, fields.Get("max_retry"))
	method := fields.Get("method")
	tool.Method = cmp.Or(strings.ToUpper(l.Text(source, method.Key)), method.Default.(string))
	if !slices.Contains(method.Choices, tool.Method) {
		l.OneOf(source, method.Key, method.Choices...)
	}
}

func addressCustom(a Action, call *nodes.ToolCall) error {
	endpoint, err := EndpointOf(a.Tool.Server, a.Vars)
	if err != nil {
		return err
	}
	call.Endpoint = endpoint
	endpoint.Method = a.Tool.Method
	endpoint.Retries = a.Tool.Retries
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
