// Package apitest is a small client of the thread API, for tests.
package apitest

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// A Body is a JSON object.
type Body = map[string]any

// A Client calls one server as one user.
type Client struct{ URL, Key, User string }

// A Reply is a response, whose fields Get reads by path.
type Reply struct {
	Status int
	gjson.Result
}

// Text returns the field at a path as text.
func (r Reply) Text(path string) string { return r.Get(path).String() }

// Texts returns the items of the list at a path.
func (r Reply) Texts(path string) []string {
	var texts []string
	for _, item := range r.Get(path).Array() {
		texts = append(texts, item.String())
	}
	return texts
}

var pool = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

// Open sends a request to /api/v1/llm/NAME. The header is pairs of name and value.
func (c Client) Open(ctx context.Context, method, name, body string, header ...string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.URL+"/api/v1/llm/"+name, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("X-API-Key", c.Key)
	if c.User != "" {
		request.Header.Set("X-On-Behalf-Of", c.User)
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Add(header[i], header[i+1])
	}
	return pool.Do(request)
}

// Post calls a route. A body that is a string is sent as it is, and any other as JSON.
func (c Client) Post(ctx context.Context, name string, body any, header ...string) (Reply, error) {
	text, literal := body.(string)
	if !literal {
		encoded, err := json.Marshal(body)
		if err != nil {
			return Reply{}, err
		}
		text = string(encoded)
	}
	response, err := c.Open(ctx, http.MethodPost, name, text, header...)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return Reply{response.StatusCode, gjson.ParseBytes(content)}, err
}

// Message returns the body that sends text to a thread.
func Message(thread, text string) Body {
	return Body{"conversationKey": thread, "userMessage": Body{
		"role": "ROLE_USER", "content": []Body{{"type": "CONTENT_PART_TYPE_TEXT", "content": text}},
	}}
}
