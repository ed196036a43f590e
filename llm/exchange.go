package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/callflow/callflow/nodes"
)

const (
	maxStreamBytes = 32 << 20 // each token comes in a few hundred bytes of JSON
	maxErrorBytes  = 64 << 10
)

// An exchange is one HTTP request. It stands between go-openai and the network
// to send what that library would leave out or refuse, and to read the headers
// that it drops.
type exchange struct {
	client      *http.Client
	request     *nodes.ModelRequest
	model       string
	temperature *float64
	body        io.Reader // of the response
}

// completion leaves the model's name to Do, because go-openai would judge the
// request by it, and another server may give the same name other abilities.
func (e *exchange) completion() openai.ChatCompletionRequest {
	out := openai.ChatCompletionRequest{StreamOptions: &openai.StreamOptions{IncludeUsage: true}}
	for _, m := range e.request.Messages {
		message := openai.ChatCompletionMessage{Role: m.Role, Content: m.Content, ToolCallID: m.CallID}
		for _, call := range m.Calls {
			// Servers that parse earlier calls would refuse the rest of the conversation.
			if !isObject(call.Arguments) {
				call.Arguments = "{}"
			}
			message.ToolCalls = append(message.ToolCalls, openai.ToolCall{
				ID: call.ID, Type: openai.ToolTypeFunction,
				Function: openai.FunctionCall{Name: call.Name, Arguments: call.Arguments},
			})
		}
		out.Messages = append(out.Messages, message)
	}
	for _, f := range e.request.Functions {
		if len(f.Parameters) == 0 {
			f.Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		out.Tools = append(out.Tools, openai.Tool{
			Type:     openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: f.Name, Description: f.Description, Parameters: f.Parameters},
		})
	}
	if len(out.Tools) > 0 && !e.request.Purpose.Speaks() {
		out.ToolChoice = "required" // more servers know this than a choice by name
	}
	return out
}

func isObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text))
}

// amend adds the model, and the zero values that go-openai omits.
func (e *exchange) amend(encoded io.Reader) ([]byte, error) {
	body, err := io.ReadAll(encoded)
	set := func(path string, value any) {
		if err == nil {
			body, err = sjson.SetBytes(body, path, value)
		}
	}
	set("model", e.model)
	if e.temperature != nil {
		set("temperature", *e.temperature)
	}
	for i, m := range e.request.Messages {
		if m.Content == "" && len(m.Calls) == 0 {
			set(fmt.Sprintf("messages.%d.content", i), "")
		}
	}
	return body, err
}

// Do implements openai.HTTPDoer. Its response is always an event stream.
func (e *exchange) Do(original *http.Request) (*http.Response, error) {
	body, err := e.amend(original.Body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(original.Context(), original.Method, original.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = original.Header
	response, err := e.client.Do(request)
	if err != nil {
		return nil, err
	}
	if e.body, err = events(response); err != nil {
		response.Body.Close()
		return nil, err
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{e.body, response.Body}
	return response, nil
}

func events(response *http.Response) (io.Reader, error) {
	if response.StatusCode != http.StatusOK {
		return nil, refusal(response)
	}
	var body io.Reader = http.MaxBytesReader(nil, response.Body, maxStreamBytes)
	switch kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); kind {
	case "text/html":
		return nil, &failure{reason: "the server sent a web page; check the base URL, which usually ends in /v1"}
	case "application/json": // the server ignored stream:true
		whole, err := io.ReadAll(body)
		if err != nil {
			return nil, err
		}
		event := bytes.NewBufferString("data: ")
		if json.Compact(event, whole) != nil {
			event = bytes.NewBuffer(whole)
		}
		body = event
	}
	// go-openai drops a last line that has no line end.
	return io.MultiReader(body, strings.NewReader("\n\n")), nil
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
