package llm

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/nodes"
)

const (
	maxStreamBytes = 32 << 20 // each token comes in a few hundred bytes of JSON
	maxErrorBytes  = 64 << 10
)

// An exchange is one HTTP request.
type exchange struct {
	request     *nodes.ModelRequest
	model       string
	temperature *float64
}

// The body of a request. Chat templates show the model a tool's keys in this order.
type (
	completion struct {
		Model         string          `json:"model"`
		Messages      []message       `json:"messages"`
		Stream        bool            `json:"stream"`
		Tools         []tool          `json:"tools,omitempty"`
		ToolChoice    string          `json:"tool_choice,omitempty"`
		StreamOptions json.RawMessage `json:"stream_options"`
		Temperature   *float64        `json:"temperature,omitempty"`
	}
	message struct {
		Role    string  `json:"role"`
		Content *string `json:"content,omitempty"`
		Calls   []tool  `json:"tool_calls,omitempty"`
		CallID  string  `json:"tool_call_id,omitempty"`
	}
	// A tool is one on offer, or a call of one.
	tool struct {
		ID       string   `json:"id,omitempty"`
		Type     string   `json:"type"`
		Function function `json:"function"`
	}
	function struct {
		Name        string          `json:"name"`
		Description string          `json:"description,omitempty"`
		Parameters  json.RawMessage `json:"parameters,omitempty"`
		Arguments   string          `json:"arguments,omitempty"`
	}
)

func (e *exchange) completion() completion {
	out := completion{Model: e.model, Stream: true, StreamOptions: []byte(`{"include_usage":true}`), Temperature: e.temperature}
	for _, m := range e.request.Messages {
		sent := message{Role: m.Role, CallID: m.CallID}
		if m.Content != "" || len(m.Calls) == 0 {
			sent.Content = &m.Content
		}
		for _, call := range m.Calls {
			// Servers that parse earlier calls would refuse the rest of the conversation.
			if !isObject(call.Arguments) {
				call.Arguments = "{}"
			}
			sent.Calls = append(sent.Calls, tool{call.ID, "function", function{Name: call.Name, Arguments: call.Arguments}})
		}
		out.Messages = append(out.Messages, sent)
	}
	for _, f := range e.request.Functions {
		if len(f.Parameters) == 0 {
			f.Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		out.Tools = append(out.Tools, tool{Type: "function", Function: function{Name: f.Name, Description: f.Description, Parameters: f.Parameters}})
	}
	if len(out.Tools) > 0 && !e.request.Purpose.Speaks() {
		out.ToolChoice = "required" // more servers know this than a choice by name
	}
	return out
}

func isObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text))
}

// send posts the request. The caller closes the response's body.
func (c *Client) send(ctx context.Context, e *exchange) (*http.Response, error) {
	body, err := json.Marshal(e.completion())
	if err != nil {
		return nil, err
	}
	address := strings.TrimRight(c.options.BaseURL, "/") + "/chat/completions"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "text/event-stream")
	if c.options.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+c.options.APIKey)
	}
	return c.options.HTTPClient.Do(request)
}

// events returns a response as an event stream.
func events(response *http.Response) (*bufio.Reader, error) {
	if response.StatusCode != http.StatusOK {
		return nil, refusal(response)
	}
	body := bufio.NewReader(http.MaxBytesReader(nil, response.Body, maxStreamBytes))
	switch kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); kind {
	case "text/html":
		return nil, &failure{reason: "the server sent a web page; check the base URL, which usually ends in /v1"}
	case "application/json": // the server ignored stream:true, unless it mislabels its events
		whole, err := io.ReadAll(body)
		if err != nil {
			return nil, err
		}
		event := bytes.NewBufferString("data: ")
		if json.Compact(event, whole) != nil {
			event = bytes.NewBuffer(whole)
		}
		body = bufio.NewReader(event)
	}
	return body, nil
}

// nextData returns the next data line of an event stream. Servers put each chunk on one.
func nextData(stream *bufio.Reader) ([]byte, error) {
	for {
		line, err := stream.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		data, isData := bytes.CutPrefix(bytes.TrimSpace(line), []byte("data:"))
		data = bytes.TrimSpace(data)
		switch {
		case isData && string(data) == "[DONE]":
			return nil, io.EOF
		case isData || errorMessage(data) != "": // some send an error as a bare line
			return data, nil
		case err != nil:
			return nil, err
		}
	}
}

func refusal(response *http.Response) *failure {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	status := response.StatusCode
	message := cmp.Or(errorMessage(body), string(body), http.StatusText(status))
	switch status {
	case http.StatusUnauthorized: // the server's own message may quote part of the key
		message = "the API key is missing or was refused"
	case http.StatusNotFound:
		message += " (check the model's name, and the base URL, which usually ends in /v1)"
	}
	limited := status == http.StatusTooManyRequests && gjson.GetBytes(body, "error.code").Str != "insufficient_quota"
	return &failure{
		reason:     fmt.Sprintf("HTTP %d: %s", status, message),
		status:     status,
		passing:    limited || status == http.StatusRequestTimeout || status >= 500,
		retryAfter: retryAfter(response.Header),
	}
}

// errorMessage finds a server's words in the shapes that servers give errors.
func errorMessage(body []byte) string {
	for _, found := range gjson.GetManyBytes(body, "error.message", "error", "message") {
		if found.Str != "" {
			return found.Str
		}
	}
	return ""
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}
