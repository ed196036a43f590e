package voice

import (
	"maps"

	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// swap hands the call to another served agent, whose opening goes on in the same reply.
func (c *conversation) swap(update interpreter.Update) {
	c.flush()
	next, err := c.hub.env.Agents.Named(drive.SwapTarget(update.Action))
	if err == nil && c.swaps >= drive.MaxSwaps {
		err = drive.ErrSwapLoop
	}
	answer := interpreter.Input{Kind: interpreter.InputTool, ID: update.ID}
	if err != nil {
		answer.Result = nodes.ToolResult{Failure: err.Error()}
	}
	if !c.send(c.last.ctx, answer) || err != nil {
		return
	}
	c.note(interpreter.Event{Kind: interpreter.EventToolResult, ID: update.ID, Node: update.Action.Node, Name: update.Action.Name, Text: "ok"})
	options := c.call.Session().HandOver(next.Flow)
	maps.Copy(options.Variables, c.hub.env.Variables)
	c.retireLeg()
	c.agent = next
	if c.journal != nil {
		c.journal.Join(next, update.Action.Settings)
	}
	c.swaps++
	c.acting, c.inheritedBytes = nil, len(c.last.reply.text())
	c.earlier, c.line = "", -c.inheritedBytes // no line's id, and zero only if the next line opens the reply
	// Start refuses only a start node or metadata that the first agent's would have.
	c.call, _ = interpreter.Start(c.ctx, next.Flow, options, c.newLeg(nil))
	if c.holding {
		c.call.HoldTools()
	}
	c.log().Info("agent swapped", "version", next.Version)
}

// retireLeg lets the current agent's tools finish in the background.
func (c *conversation) retireLeg() {
	call, file := c.call, c.file
	c.earlierLegs.Go(func() {
		call.Close()
		file.close()
	})
}
