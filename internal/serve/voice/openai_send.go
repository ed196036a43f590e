package voice

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// keepAliveEvery keeps a client's read timeout from ending a reply that waits for a tool.
const keepAliveEvery = 3 * time.Second

// A completion writes one reply in OpenAI's format.
type completion struct {
	w       http.ResponseWriter
	request *completionRequest
	head    object
	// begun: the response has started. spoke: it has words.
	begun, spoke bool
}

// A flow is not billed by the token.
var noUsage = object{"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}

func newCompletion(w http.ResponseWriter, request *completionRequest) *completion {
	return &completion{w: w, request: request, head: object{"id": "chatcmpl-" + rand.Text(), "created": time.Now().Unix(), "model": request.Model}}
}

// write returns errGone if the call has moved to another server. A client that leaves is no error.
func (c *completion) write(ctx context.Context, answer *reply) error {
	if c.request.Stream {
		return c.stream(ctx, answer)
	}
	end, err := answer.follow(ctx, 0, func(*piece) error { return nil })
	if err != nil {
		return nil //nolint:nilerr // the client has left
	}
	if end.moved {
		return errGone
	}
	said := object{"role": "assistant", "content": answer.text()}
	calls, reason := c.ending(end)
	if calls != nil {
		said["tool_calls"] = calls
	}
	choice := object{"index": 0, "message": said, "finish_reason": reason}
	writeJSON(c.w, http.StatusOK, merge(c.head, object{"object": "chat.completion", "choices": []object{choice}, "usage": noUsage, "callflow": end.summary()}))
	return nil
}

func (c *completion) stream(ctx context.Context, answer *reply) error {
	c.w.Header().Set("Content-Type", "text/event-stream")
	c.w.Header().Set("Cache-Control", "no-cache")
	c.w.Header().Set("X-Accel-Buffering", "no")
	delta := func(delta object, reason any) object {
		return object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": reason}}}
	}
	c.begun = true
	if c.chunks(delta(object{"role": "assistant", "content": ""}, nil)) != nil {
		return nil //nolint:nilerr // the client has left
	}
	var end *outcome
	for sent := 0; end == nil; {
		var err error
		awhile, cancel := context.WithTimeout(ctx, keepAliveEvery)
		end, err = answer.follow(awhile, sent, func(p *piece) error {
			sent++
			if p.text == "" {
				return nil
			}
			c.spoke = true
			return c.chunks(delta(object{"content": p.text}, nil))
		})
		cancel()
		if errors.Is(err, context.DeadlineExceeded) {
			fmt.Fprint(c.w, ": working\n\n")
			err = c.chunks()
		}
		if err != nil {
			return nil //nolint:nilerr // the client has left
		}
	}
	if end.moved {
		return errGone
	}
	var last []object
	calls, reason := c.ending(end)
	for _, call := range calls { // Pipecat reads only one of a chunk
		last = append(last, delta(object{"tool_calls": []object{call}}, nil))
	}
	last = append(last, merge(delta(object{}, reason), object{"callflow": end.summary()}))
	if c.request.StreamOptions.IncludeUsage {
		last = append(last, object{"choices": []object{}, "usage": noUsage})
	}
	if c.chunks(last...) == nil {
		fmt.Fprint(c.w, "data: [DONE]\n\n")
	}
	return nil
}

func (c *completion) chunks(chunks ...object) error {
	control := http.NewResponseController(c.w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
	for _, chunk := range chunks {
		data, err := json.Marshal(merge(c.head, chunk, object{"object": "chat.completion.chunk"}))
		if err != nil {
			return err
		}
		fmt.Fprintf(c.w, "data: %s\n\n", data)
	}
	defer control.SetWriteDeadline(time.Time{}) //nolint:errcheck // Flush reports a broken connection
	return control.Flush()
}

// ending returns the calls of the client's tools that the outcome asks for, and the finish reason.
func (c *completion) ending(end *outcome) (calls []object, reason string) {
	add := func(purpose, name string, arguments object) {
		text, _ := json.Marshal(arguments)
		calls = append(calls, object{"index": len(calls), "id": toolCallID(purpose, end.callID), "type": "function", "function": object{"name": name, "arguments": string(text)}})
	}
	if tool := c.request.tool(keypadTools); tool != nil && end.digits != "" {
		add(forKeys, tool.Name, tool.arguments("keys", end.digits))
	}
	if tool := c.request.tool(transferTools); tool != nil && end.transfer != "" {
		add(forTransfer, tool.Name, tool.arguments("destination", end.transfer))
	}
	if tool := c.request.tool(hangUpTools); tool != nil && end.hangUp {
		add(forHangUp, tool.Name, object{})
	}
	if end.held { // LiveKit answers this even if it has no such tool
		add(forConfirmation, confirmTools[0], object{})
	}
	if calls == nil {
		return nil, "stop"
	}
	return calls, "tool_calls"
}

// summary is for a client that has no tools, and wants to know when to hang up.
func (o *outcome) summary() object {
	summary := object{"node": o.node, "ended": nil}
	if o.ended != "" {
		summary["ended"] = o.ended
	}
	return summary
}
