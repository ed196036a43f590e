package behaviour

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/nodes"
)

// An Action is one tool within one conversation.
type Action struct {
	Tool *graph.Tool
	Vars *variables.Vars
	// Conversation describes the call so far, as custom functions receive it.
	Conversation func() map[string]any
}

// Schema returns what the model must give the tool, or nil for nothing. Values
// that the author fixed with const are left out.
func (a Action) Schema() json.RawMessage {
	switch {
	case a.Tool.Arguments != nil || a.Tool.Missing != "":
		return nil
	case a.Tool.Kind() == nodes.ToolExtract:
		return a.extractionSchema()
	case a.Tool.Parameters == nil:
		return nil
	}
	open := withoutConstants(inlineConstants(a.Tool.Parameters.Render(a.Vars.Shown)))
	if !schema.TakesArguments(open) {
		return nil
	}
	return open.JSON()
}

// Prepare builds the call from the arguments that the model gave, which the
// caller has checked, and those that the author fixed. shown is the arguments
// as a transcript may show them. After an error, nothing must be sent.
func (a Action) Prepare(node string, given *document.Node) (call *nodes.ToolCall, shown string, err error) {
	visible, _ := a.arguments(given, a.Vars.Shown)
	shown = visible.Transform(func(scalar *document.Node) *document.Node {
		if masked := a.Vars.Redact(scalar.Text); masked != scalar.Text {
			return document.Text(masked)
		}
		return scalar
	}).String()
	if a.Tool.Missing != "" {
		return nil, shown, errors.New(a.Tool.Missing)
	}
	arguments, err := a.arguments(given, a.Vars.Lookup)
	if err != nil {
		return nil, shown, err
	}
	if a.Tool.Arguments != nil && a.Tool.Parameters != nil {
		if err := schema.Validate(a.Tool.Parameters.Render(a.Vars.Lookup).JSON(), arguments, false); err != nil {
			return nil, shown, fmt.Errorf("invalid arguments: %w", err)
		}
	}
	call = &nodes.ToolCall{Kind: a.Tool.Kind(), Node: node, Name: a.Tool.Name, Arguments: arguments.JSON(), Timeout: a.Tool.Timeout}
	if a.Tool.Settings != nil {
		call.Settings = a.Tool.Settings.Render(a.Vars.Lookup).JSON()
	}
	if of := toolBehaviours[a.Tool.Kind()]; of.address != nil {
		if err := of.address(a, call); err != nil {
			return nil, shown, fmt.Errorf("%s%w", of.failure, err)
		}
	}
	return call, shown, nil
}

func (a Action) arguments(given *document.Node, lookup func(string) (string, bool)) (*document.Node, error) {
	arguments := cmp.Or(given, document.Object())
	var err error
	if a.Tool.Arguments != nil {
		arguments = a.Tool.Arguments.Render(func(name string) (string, bool) {
			value, set := lookup(name)
			if !set && err == nil {
				err = fmt.Errorf("variable %q in the arguments is not set", name)
			}
			return value, set
		})
	}
	if a.Tool.Parameters != nil {
		parameters := a.Tool.Parameters.Render(lookup)
		arguments = schema.Convert(parameters, withConstants(inlineConstants(parameters), arguments))
	}
	return arguments, err
}

// Readdress fills in a call's URL, headers or script variables again. What it
// asks for stays as it was, and so does an address that cannot be formed now.
func (a Action) Readdress(call *nodes.ToolCall) {
	fresh := *call
	address := toolBehaviours[a.Tool.Kind()].address
	if address == nil || address(a, &fresh) != nil {
		return
	}
	if call.Endpoint != nil {
		call.Endpoint.URL = fresh.Endpoint.URL
		call.Endpoint.Header = fresh.Endpoint.Header
	}
	call.Script = fresh.Script
}
