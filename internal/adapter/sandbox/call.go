package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/callflow/callflow/nodes"
)

// DefaultTimeout is for code that sets no limit of its own.
const DefaultTimeout = 30 * time.Second

// Result turns what [Run] returned into a tool's result.
func Result(value string, err error) nodes.ToolResult {
	if _, thrown := errors.AsType[ScriptError](err); thrown {
		return nodes.ToolResult{Text: err.Error(), IsError: true}
	} else if err != nil {
		return nodes.ToolResult{Failure: err.Error()}
	}
	return nodes.ToolResult{Text: value}
}

// RunOffline runs code so that it gives the same result every time: the clock
// stands at now, Math.random is seeded, and fetch fails without touching a
// network. It reports whether the code called fetch, even if it caught the error.
func RunOffline(ctx context.Context, call *nodes.ToolCall, now time.Time) (result nodes.ToolResult, fetched bool) {
	limit := cmp.Or(call.Timeout, DefaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("timed out after %s", limit))
	defer cancel()
	var tried atomic.Bool
	value, err := Run(ctx, &Job{
		Code: call.Script.Code, Variables: call.Script.Variables, Metadata: call.Script.Metadata, Secrets: call.Secrets,
		Frozen: new(now.UnixMilli()),
		Fetch: func(context.Context, *Request) (*Response, error) {
			tried.Store(true)
			return nil, errors.New("there is no network in an offline run")
		},
		Log: func(string) {},
	})
	return Result(value, err), tried.Load()
}
