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
	"time"

	"github.com/tidwall/gjson"
)

const (
	maxStreamBytes = 32 << 20 // each token comes in a few hundred bytes of JSON
	maxErrorBytes  = 64 << 10
)

// post sends JSON to the server. The caller closes the response's body.
func (c *Client) post(ctx context.Context, address string, body []byte) (*http.Response, error) {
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

// open sends a completion, and returns the response. The caller closes its body.
func (c *Client) open(ctx context.Context, sent *completion) (*http.Response, error) {
	body, err := sent.encode()
	if err != nil {
		return nil, &failure{reason: "the request is not valid JSON: " + err.Error()}
	}
	return c.post(ctx, c.options.BaseURL+"/chat/completions", body)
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
		reason: fmt.Sprintf("HTTP %d: %s", status, message),
		// llama.cpp and Ollama answer 500 when a chat template raises an error.
		adaptable:  status == http.StatusBadRequest || status == http.StatusUnprocessableEntity || status == http.StatusInternalServerError,
		passing:    limited || status == http.StatusRequestTimeout || status >= 500,
		limited:    limited,
		retryAfter: retryAfter(response.Header),
	}
}

// errorMessage finds a server's words in the shapes that servers give errors.
func errorMessage(body []byte) string {
	for _, found := range gjson.GetManyBytes(body, "error.message", "0.error.message", "error", "message") {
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
