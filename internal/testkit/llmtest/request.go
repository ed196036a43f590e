package llmtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/nodes"
)

// A Request is a chat completion as the server saw it.
type Request struct {
	// Index counts the server's requests from 0.
	Index       int
	Model       string
	Temperature *float64
	Messages    []nodes.Message
	// Functions have only a name, a description and parameters.
	Functions []nodes.Function
	// Forced says that the model must call a function.
	Forced bool
	Header http.Header
	Body   []byte
}

// Function returns the name of the first function on offer whose name or
// description contains text, or "".
func (r Request) Function(text string) string {
	for _, f := range r.Functions {
		if strings.Contains(f.Name, text) || strings.Contains(f.Description, text) {
			return f.Name
		}
	}
	return ""
}

// LastUser returns the last message of the user, or "".
func (r Request) LastUser() string {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == "user" {
			return m.Content
		}
	}
	return ""
}

var functionName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func parse(body []byte) (Request, error) {
	var wire struct {
		Model       string
		Temperature *float64
		ToolChoice  any `json:"tool_choice"`
		Tools       []struct{ Function nodes.Function }
		Messages    []struct {
			Role    string
			Content *string
			CallID  string `json:"tool_call_id"`
			Calls   []struct {
				ID       string
				Function nodes.FunctionCall
			} `json:"tool_calls"`
		}
	}
	err := json.Unmarshal(body, &wire)
	r := Request{Body: body, Model: wire.Model, Temperature: wire.Temperature, Forced: wire.ToolChoice == "required"}
	for _, tool := range wire.Tools {
		r.Functions = append(r.Functions, tool.Function)
	}
	for i, m := range wire.Messages {
		message := nodes.Message{Role: m.Role, CallID: m.CallID}
		if m.Content != nil {
			message.Content = *m.Content
		} else if len(m.Calls) == 0 {
			err = errors.Join(err, fmt.Errorf("messages[%d] has no content", i))
		}
		for _, call := range m.Calls {
			call.Function.ID = call.ID
			message.Calls = append(message.Calls, call.Function)
		}
		r.Messages = append(r.Messages, message)
	}
	return r, errors.Join(err, r.checkFields(), r.checkNames(), r.checkPairs())
}

func (r Request) checkFields() error {
	switch {
	case r.Model == "":
		return errors.New("model is missing")
	case len(r.Messages) == 0:
		return errors.New("messages is empty")
	case r.Forced && len(r.Functions) == 0:
		return errors.New("tool_choice is set, but there are no tools")
	case len(r.Functions) > 128:
		return fmt.Errorf("'tools': array too long. Expected an array with maximum length 128, but got an array with length %d instead", len(r.Functions))
	}
	return nil
}

func (r Request) checkNames() error {
	var names []string
	for _, f := range r.Functions {
		names = append(names, f.Name)
	}
	for _, m := range r.Messages {
		for _, call := range m.Calls {
			names = append(names, call.Name)
		}
	}
	for _, name := range names {
		if !functionName.MatchString(name) {
			return fmt.Errorf("function name %q does not match %s", name, functionName)
		}
	}
	return nil
}

func (r Request) checkPairs() error {
	var open []string
	for i, m := range r.Messages {
		if m.Role == "tool" {
			at := slices.Index(open, m.CallID)
			if at < 0 || m.CallID == "" {
				return fmt.Errorf("messages[%d] is the result of no open tool call", i)
			}
			open = slices.Delete(open, at, at+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		for _, call := range m.Calls {
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("tool call %q is not followed by its result", open[0])
	}
	return nil
}
