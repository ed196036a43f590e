package scenario

import (
	"context"
	"time"

	"github.com/callflow/callflow/nodes"
)

// runOffline treats all code as needing the network, so that it must be mocked.
func runOffline(context.Context, *nodes.ToolCall, time.Time) (result nodes.ToolResult, fetched bool) {
	return result, true
}
