package llm

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/callflow/callflow/nodes"
)

// A completion is the body of one request, and how to read its reply.
type completion struct {
	Model         string          `json:"model"`
	Messages      []message       `json:"messages"`
	Stream        bool            `json:"stream"`
	Tools         []tool          `json:"tools,omitempty"`
	ToolChoice    string          `json:"tool_choice,omitempty"`
	StreamOptions json.RawMessage `json:"stream_options"`
	Temperature   *float64        `json:"temperature,omitempty"`
	// overrides are laid over the fields above. A nil value removes its field.
	overrides map[string]json.RawMessage

	forced      bool   // the reply must be a call
	refuseProse bool   // text in place of the call is a failure
	callAsText  bool   // the call comes as JSON in the text
	none        string // the name of the function that declines a choice, if any
	folded      string // the name of the function that stands for several, if any
}

// Chat templates show the model a tool's keys in this order.
type (
	message struct {
		Role    string  `json:"role"`
		Content *string `json:"content,omitempty"`
		Calls   []tool  `json:"tool_calls,omitempty"`
		CallID  string  `json:"tool_call_id,omitempty"`
	}
	// A tool is one on offer, or a call of one.
	tool struct {
		ID           string          `json:"id,omitempty"`
		Type         string          `json:"type"`
		Function     function        `json:"function"`
		ExtraContent json.RawMessage `json:"extra_content,omitempty"`
	}
	function struct {
		Name        string          `json:"name"`
		Description string          `json:"description,omitempty"`
		Parameters  json.RawMessage `json:"parameters,omitempty"`
		Arguments   string          `json:"arguments,omitempty"`
	}
)

const noParameters = `{"type":"object","properties":{}}`

func newCompletion(model string, request *nodes.ModelRequest, extra map[string]json.RawMessage) *completion {
	out := &completion{
		Model: model, Stream: true, StreamOptions: []byte(`{"include_usage":true}`), Temperature: request.Temperature,
		overrides: maps.Clone(extra), none: nameOfNone(request),
	}
	for _, m := range request.Messages {
		out.Messages = append(out.Messages, newMessage(m))
	}
	for _, f := range request.Functions {
		if len(f.Parameters) == 0 {
			f.Parameters = json.RawMessage(noParameters)
		}
		out.Tools = append(out.Tools, tool{Type: "function", Function: function{Name: f.Name, Description: f.Description, Parameters: f.Parameters}})
	}
	if len(out.Tools) > 0 && !request.Purpose.Speaks() {
		out.ToolChoice = "required" // more servers know this than a choice by name
		out.forced = true
		out.refuseProse = true
	}
	return out
}

func newMessage(m nodes.Message) message {
	out := message{Role: m.Role, CallID: m.CallID}
	if m.Content != "" || len(m.Calls) == 0 {
		out.Content = &m.Content
	}
	for _, call := range m.Calls {
		// Servers that parse earlier calls would refuse the rest of the conversation.
		if !isObject(call.Arguments) {
			call.Arguments = "{}"
		}
		out.Calls = append(out.Calls, tool{ID: call.ID, Type: "function", Function: function{Name: call.Name, Arguments: call.Arguments}})
	}
	return out
}

func isObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text))
}

func (c *completion) encode() ([]byte, error) {
	body, err := json.Marshal(c)
	for _, name := range slices.Sorted(maps.Keys(c.overrides)) {
		if err != nil {
			break
		}
		if value := c.overrides[name]; value == nil {
			body, err = sjson.DeleteBytes(body, gjson.Escape(name))
		} else {
			body, err = sjson.SetRawBytes(body, gjson.Escape(name), value)
		}
	}
	return body, err
}

// encodeExtra checks Options.ExtraBody, and gives it the form of a completion's overrides.
func encodeExtra(fields map[string]any) (map[string]json.RawMessage, error) {
	extra := map[string]json.RawMessage{}
	for name, value := range fields {
		if slices.Contains([]string{"", "model", "messages", "stream", "tools", "tool_choice"}, name) {
			return nil, fmt.Errorf("%q cannot be an extra field of the model's requests", name)
		}
		encoded, err := json.Marshal(value)
		if err != nil {
			return nil, fmt.Errorf("the extra field %q: %w", name, err)
		}
		if string(encoded) == "null" {
			encoded = nil
		}
		extra[name] = encoded
	}
	return extra, nil
}
