package llm

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/nodes"
)

const (
	maxReplyBytes = 256 << 10
	maxCalls      = 64
	// usageGrace is how long a finished reply waits for its token counts.
	usageGrace = time.Second
)

// attempt makes one request. With a failure, it returns only the text passed on.
func (c *Client) attempt(ctx context.Context, e *exchange, onText func(string)) (nodes.ModelReply, *failure) {
	ctx, stop := context.WithTimeoutCause(ctx, c.options.Timeout,
		&failure{reason: fmt.Sprintf("the reply took more than %s", c.options.Timeout), passing: true})
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(c.options.StallTimeout, func() {
		cancel(&failure{reason: fmt.Sprintf("the server sent nothing for %s", c.options.StallTimeout), passing: true})
	})
	defer stall.Stop()

	response, err := c.send(ctx, e)
	if err != nil {
		return nodes.ModelReply{}, explain(ctx, err)
	}
	defer response.Body.Close()
	stream, err := events(response)
	if err != nil {
		return nodes.ModelReply{}, explain(ctx, err)
	}

	reply := assembly{onText: onText, usage: nodes.Usage{Model: e.model}}
	for {
		data, err := nextData(stream)
		if err != nil && reply.finish != "" {
			_, _ = io.Copy(io.Discard, io.LimitReader(response.Body, maxErrorBytes)) // lets the connection be used again
			return reply.result()
		}
		if err == nil {
			stall.Stop() // time spent in onText is not the server's
			err = reply.add(data)
		}
		if err != nil {
			return reply.passedOn(), explain(ctx, err)
		}
		if reply.finish == "" {
			stall.Reset(c.options.StallTimeout)
		} else {
			stall.Reset(usageGrace)
		}
	}
}

func explain(ctx context.Context, err error) *failure {
	if known, ok := errors.AsType[*failure](errors.Join(err, context.Cause(ctx))); ok {
		return known
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &failure{reason: fmt.Sprintf("the stream is larger than %d MiB", maxStreamBytes>>20)}
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return &failure{reason: "no answer from the server: " + withURL.Err.Error(), passing: true}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return &failure{reason: "the reply was cut off", passing: true}
	}
	return &failure{reason: err.Error(), passing: true}
}

// A chunk is a piece of a streamed reply, or a whole completion.
type chunk struct {
	Model string
	Error any
	Usage *struct {
		PromptTokens     int `json:"prompt_tokens"`
		CompletionTokens int `json:"completion_tokens"`
	}
	Choices []struct {
		Delta   delta
		Message *delta
		Finish  string `json:"finish_reason"`
	}
}

type delta struct {
	Content string
	Refusal string
	Calls   []callDelta `json:"tool_calls"`
}

type callDelta struct {
	Index    *int
	ID       string
	Function struct {
		Name      string
		Arguments arguments
	}
}

// arguments is a string of JSON or, from some builds of llama.cpp, the JSON itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		*a = arguments(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(a))
}

// An assembly puts a reply together from its chunks.
type assembly struct {
	onText func(string)
	text   strings.Builder
	calls  []*partialCall
	size   int
	finish string
	usage  nodes.Usage
}

type partialCall struct {
	index     *int
	id, name  string
	arguments strings.Builder
}

func (a *assembly) add(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return fmt.Errorf("the reply was cut off or is not a chat completion: %w", err)
	}
	if c.Error != nil {
		return fmt.Errorf("the server reported: %s", errorMessage(data))
	}
	a.usage.Model = cmp.Or(c.Model, a.usage.Model)
	if c.Usage != nil {
		a.usage.InputTokens = c.Usage.PromptTokens
		a.usage.OutputTokens = c.Usage.CompletionTokens
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	if choice.Message != nil && a.size == 0 && choice.Delta.Content == "" && choice.Delta.Calls == nil {
		choice.Delta = *choice.Message
		choice.Finish = cmp.Or(choice.Finish, "stop")
	}
	if len(choice.Delta.Calls) > 0 {
		a.finish = "" // an earlier finish does not vouch for these
	}
	a.finish = cmp.Or(choice.Finish, a.finish)
	return a.addDelta(choice.Delta)
}

func (a *assembly) addDelta(d delta) error {
	text := d.Content + d.Refusal
	a.size += len(text)
	for _, piece := range d.Calls {
		call := a.callFor(piece)
		if len(a.calls) > maxCalls {
			return &failure{reason: fmt.Sprintf("the reply has more than %d function calls", maxCalls)}
		}
		call.id = cmp.Or(call.id, piece.ID)
		call.name = cmp.Or(call.name, piece.Function.Name)
		call.arguments.WriteString(string(piece.Function.Arguments))
		a.size += len(piece.Function.Name) + len(piece.Function.Arguments)
	}
	if a.size > maxReplyBytes {
		return &failure{reason: fmt.Sprintf("the reply is larger than %d KiB", maxReplyBytes>>10)}
	}
	a.text.WriteString(text)
	if text != "" && a.onText != nil {
		a.onText(text)
	}
	return nil
}

// callFor finds the call that a piece continues, or starts one. The index is
// not enough: servers leave it out, or give every call index 0.
func (a *assembly) callFor(piece callDelta) *partialCall {
	var found *partialCall
	for _, call := range slices.Backward(a.calls) {
		if piece.Index != nil && call.index != nil && *piece.Index != *call.index {
			continue
		}
		if found == nil || piece.ID != "" && piece.ID == call.id && piece.ID != found.id {
			found = call
		}
	}
	if found == nil || found.endedBy(piece) {
		found = &partialCall{index: piece.Index}
		a.calls = append(a.calls, found)
	}
	return found
}

// endedBy reports whether piece starts another call. Some servers repeat the
// name in every piece, so a name alone does not.
func (c *partialCall) endedBy(piece callDelta) bool {
	switch {
	case piece.Function.Name == "" || c.name == "":
		return false
	case piece.Function.Name != c.name, piece.ID != "" && c.id != "" && piece.ID != c.id:
		return true
	default:
		return strings.HasPrefix(string(piece.Function.Arguments), "{") && isObject(c.arguments.String())
	}
}

func (a *assembly) passedOn() nodes.ModelReply {
	if a.onText == nil {
		return nodes.ModelReply{}
	}
	return nodes.ModelReply{Text: a.text.String()}
}

func (a *assembly) result() (nodes.ModelReply, *failure) {
	switch a.finish {
	case "error", "abort":
		return a.passedOn(), &failure{reason: "the server gave up on the reply", passing: true}
	case "length", "content_filter":
		if len(a.calls) > 0 || a.text.Len() == 0 {
			return a.passedOn(), &failure{reason: "the reply was cut off by the server: " + a.finish}
		}
	}
	reply := nodes.ModelReply{Text: a.text.String(), Usage: a.usage}
	taken := map[string]bool{"": true}
	for _, call := range a.calls {
		if call.name == "" {
			return a.passedOn(), &failure{reason: "the reply has a function call with no name", passing: true}
		}
		if taken[call.id] {
			call.id = "call_" + rand.Text()
		}
		taken[call.id] = true
		reply.Calls = append(reply.Calls, nodes.FunctionCall{ID: call.id, Name: call.name, Arguments: cmp.Or(call.arguments.String(), "{}")})
	}
	return reply, nil
}
