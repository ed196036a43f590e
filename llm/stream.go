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
	// maxPreamble is how much text may come before a call that was required.
	maxPreamble = 100
	// usageGrace is how long a finished reply waits for its token counts.
	usageGrace = time.Second
)

// attempt makes one request. With a failure, it returns only the text passed on.
func (c *Client) attempt(ctx context.Context, sent *completion, to listener) (nodes.ModelReply, *failure) {
	ctx, stop := context.WithTimeoutCause(ctx, c.options.Timeout,
		&failure{reason: fmt.Sprintf("the reply took more than %s", c.options.Timeout), passing: true})
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(c.options.StallTimeout, func() {
		cancel(&failure{reason: fmt.Sprintf("the server sent nothing for %s", c.options.StallTimeout), passing: true})
	})
	defer stall.Stop()

	response, err := c.open(ctx, sent)
	if err != nil {
		return nodes.ModelReply{}, explain(ctx, err)
	}
	defer response.Body.Close()
	stream, err := events(response)
	if err == nil {
		err = c.checkTemplate(ctx, sent, response.Header)
	}
	if err != nil {
		return nodes.ModelReply{}, explain(ctx, err)
	}

	reply := assembly{usage: nodes.Usage{Model: sent.Model}}
	if !sent.forced {
		reply.onText = to.onText
	}
	for {
		data, err := nextData(stream)
		if err != nil && reply.finish != "" {
			_, _ = io.Copy(io.Discard, io.LimitReader(response.Body, maxErrorBytes)) // lets the connection be used again
			return reply.result(sent)
		}
		before := reply.progress()
		if err == nil {
			err = reply.add(data)
		}
		if err != nil {
			return reply.passedOn(), explain(ctx, err)
		}
		if sent.refuseProse && len(reply.calls) == 0 && reply.text.Len() > maxPreamble {
			return nodes.ModelReply{}, wroteProse
		}
		if reply.progress() == before {
			continue
		}
		to.began.Store(true)
		stall.Stop() // time spent in onText is not the server's
		reply.passOn()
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
		PromptDetails    struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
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
	// Servers differ in where they put reasoning.
	Reasoning        nonEmpty
	ReasoningContent nonEmpty `json:"reasoning_content"`
	ReasoningDetails nonEmpty `json:"reasoning_details"`
}

// nonEmpty says whether a field, of whatever type, holds anything.
type nonEmpty bool

func (n *nonEmpty) UnmarshalJSON(data []byte) error {
	*n = nonEmpty(!slices.Contains([]string{`null`, `""`, `[]`, `{}`}, string(data)))
	return nil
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
	onText   func(string)
	text     strings.Builder
	passed   int // bytes of text
	calls    []*partialCall
	size     int
	thoughts int // deltas of reasoning
	finish   string
	usage    nodes.Usage
}

// progress is what a chunk must change to show that the server has not stalled.
type progress struct {
	size, thoughts int
	finish         string
}

func (a *assembly) progress() progress { return progress{a.size, a.thoughts, a.finish} }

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
		a.usage.CachedTokens = c.Usage.PromptDetails.Cached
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
	if d.Reasoning || d.ReasoningContent || d.ReasoningDetails {
		a.thoughts++
	}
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
	return nil
}

// passOn gives onText the text that it has not had yet.
func (a *assembly) passOn() {
	if a.onText != nil && a.passed < a.text.Len() {
		a.onText(a.text.String()[a.passed:])
		a.passed = a.text.Len()
	}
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
	return nodes.ModelReply{Text: a.text.String()[:a.passed]}
}

func (a *assembly) result(sent *completion) (nodes.ModelReply, *failure) {
	reply := nodes.ModelReply{Text: a.text.String(), Usage: a.usage}
	switch a.finish {
	case "error", "abort":
		return a.passedOn(), &failure{reason: "the server gave up on the reply", passing: true}
	case "length", "content_filter":
		if len(a.calls) > 0 || a.text.Len() == 0 || sent.callAsText {
			return a.passedOn(), &failure{reason: "the reply was cut off by the server: " + a.finish}
		}
		reply.CutBy = a.finish
	}
	for _, call := range a.calls {
		if call.name == "" {
			return a.passedOn(), &failure{reason: "the reply has a function call with no name", passing: true}
		}
		reply.Calls = append(reply.Calls, nodes.FunctionCall{ID: call.id, Name: call.name, Arguments: cmp.Or(call.arguments.String(), "{}")})
	}
	if sent.refuseProse && len(reply.Calls) == 0 {
		return nodes.ModelReply{}, wroteProse
	}
	if sent.callAsText {
		readCallFromText(&reply, sent)
	}
	if sent.folded != "" {
		reply.Calls = unfold(reply.Calls, sent.folded)
	}
	giveIDs(reply.Calls)
	return reply, nil
}

// giveIDs replaces the ids that are missing or repeated.
func giveIDs(calls []nodes.FunctionCall) {
	taken := map[string]bool{"": true}
	for i := range calls {
		if taken[calls[i].ID] {
			calls[i].ID = "call_" + rand.Text()
		}
		taken[calls[i].ID] = true
	}
}
