package calls

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/callflow/callflow/internal/adapter/sandbox"
	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// Once is the function of that name for a call's pre-session tools, which run
// before there is a state to store. Without durable calls it returns box.
func (k *Keeper) Once(box nodes.Toolbox, name string) nodes.Toolbox {
	if !k.Durable() {
		return box
	}
	return Once(k.env.Store, box, name, store.ClosedFor)
}

// Once returns tools of which each runs at most once under this name, for as long as that lasts.
func Once(db *store.Store, box nodes.Toolbox, name string, lasting time.Duration) nodes.Toolbox {
	return Intending(box, func(ctx context.Context, call *nodes.ToolCall) error {
		ctx, cancel := context.WithTimeout(ctx, intentWait)
		defer cancel()
		switch err := db.Once(ctx, name+"\x00"+call.Name, lasting); {
		case errors.Is(err, store.ErrConflict):
			return ErrMayHaveRun
		case err != nil:
			return ErrUnstored
		}
		return nil
	})
}

// ErrMayHaveRun is for a tool that a server which has since stopped may have run.
var ErrMayHaveRun = errors.New("the server stopped at this point of the call; the outcome is unknown, and the tool was not run again")

// Intending returns tools that call intend before they act, and fail with its error.
// A search only reads, and code acts only when it fetches.
func Intending(box nodes.Toolbox, intend func(context.Context, *nodes.ToolCall) error) nodes.Toolbox {
	return intendingBox{box, intend}
}

type intendingBox struct {
	box    nodes.Toolbox
	intend func(context.Context, *nodes.ToolCall) error
}

func (b intendingBox) Open(warm []nodes.Endpoint) nodes.Tools {
	return intendingTools{b.box.Open(warm), b.intend}
}

type intendingTools struct {
	nodes.Tools
	intend func(context.Context, *nodes.ToolCall) error
}

func (t intendingTools) Accepts(call *nodes.ToolCall) bool { return nodes.Accepts(t.Tools, call) }

func (t intendingTools) Call(ctx context.Context, call *nodes.ToolCall) nodes.ToolResult {
	intend := sync.OnceValue(func() error { return t.intend(ctx, call) })
	switch {
	case call.ReadsOnly() || call.Kind == nodes.ToolKnowledgeBase:
	case call.Kind == nodes.ToolCode:
		return t.Tools.Call(sandbox.WithFetchCheck(ctx, func(*sandbox.Request) error { return intend() }), call)
	case intend() != nil:
		return nodes.ToolResult{Failure: intend().Error()}
	}
	return t.Tools.Call(ctx, call)
}

// maxLoggedBytes is how much of a tool's error goes into the log.
const maxLoggedBytes = 300

// LogFailures logs the tools that failed. Events hold no secret.
func LogFailures(log *slog.Logger, events []interpreter.Event) {
	for _, event := range events {
		if event.Kind == interpreter.EventToolError && event.Text != behaviour.Withdrawn {
			log.Warn("tool failed", "node", event.Node, "tool", event.Name, "error", event.Text[:min(len(event.Text), maxLoggedBytes)])
		}
	}
}
