package voice

import (
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// act passes an action on the line to the client, at the end of the reply.
func (c *conversation) act(update interpreter.Update) {
	action := update.Action
	var result nodes.ToolResult
	switch {
	case !c.last.can[action.Kind] || c.turn == nil:
		result.Failure = "the voice client offers no way to " + string(action.Kind)
	case action.Kind == nodes.ToolPressDigit: // no client reports how that went
		c.outcome.digits += field(action.Arguments, "digits")
	default:
		if field(action.Arguments, "extension") != "" {
			c.log.Warn("the voice client cannot dial a transfer's extension", "node", action.Node)
		}
		c.transfer = &update
		c.outcome.transfer = field(action.Arguments, "number")
		c.outcome.showCaller = field(action.Settings, "transfer_option", "show_transferee_as_caller") == "true"
		c.finish(false)
		return
	}
	c.send(c.last.ctx, interpreter.Input{Kind: interpreter.InputTool, ID: update.ID, Result: result})
}

// field returns the text at a path of keys in JSON, or "".
func field(data []byte, path ...string) string {
	node, _ := document.ParseJSON(data) // nil has no keys
	for _, key := range path {
		node = node.Get(key)
	}
	return node.String()
}
