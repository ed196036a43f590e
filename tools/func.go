package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"runtime/debug"

	"github.com/callflow/callflow/nodes"
)

// A Func is a tool written in Go. Its text is the tool's result, which must be
// JSON if the flow reads response variables from it. The text of its error goes
// to the model and the transcript. It may be called from several goroutines at
// once, and should return when ctx ends: after that its result is dropped.
type Func func(ctx context.Context, call *nodes.ToolCall) (string, error)

func (b *Box) callFunc(ctx context.Context, f Func, call *nodes.ToolCall) nodes.ToolResult {
	// A transfer may ring for longer than any default.
	if call.Timeout != 0 || !call.Kind.OnLine() || call.Kind == nodes.ToolSMS {
		var cancel context.CancelFunc
		ctx, cancel = withTimeout(ctx, cmp.Or(call.Timeout, defaultTimeout))
		defer cancel()
	}
	done := make(chan nodes.ToolResult, 1)
	go func() {
		result := withUnknownOutcome(failure("the host's function for %s panicked", call.Name))
		defer func() {
			if value := recover(); value != nil {
				// The value itself may hold a secret.
				b.options.Logger.Error("tool panicked", "tool", call.Name, "type", fmt.Sprintf("%T", value), "stack", string(debug.Stack()))
			}
			done <- result
		}()
		switch text, err := f(ctx, call); {
		case err == nil:
			result = nodes.ToolResult{Text: text}
		case ctx.Err() != nil:
			result = withUnknownOutcome(stopped(ctx))
		case isTimeout(err):
			result = withUnknownOutcome(nodes.ToolResult{Text: err.Error(), IsError: true})
		default:
			result = nodes.ToolResult{Text: err.Error(), IsError: true}
		}
	}()
	select {
	case result := <-done:
		return result
	case <-ctx.Done():
		return withUnknownOutcome(stopped(ctx))
	}
}

// isTimeout holds for a deadline of the function's own, or of its client.
func isTimeout(err error) bool {
	limit, ok := errors.AsType[net.Error](err)
	return ok && limit.Timeout()
}
