package interpreter

import (
	"slices"

	"github.com/callflow/callflow/nodes"
)

// HoldTools is for a host that sends a turn before it is sure that the caller
// has finished. From now until [Call.ReleaseTools], the agent thinks and speaks,
// but a tool waits to be started, and [UpdateHeld] says so. If the caller goes on
// first, the call is taken back, unless a line that came with it was heard.
func (c *Call) HoldTools() { c.do(func() { c.holding = true }) }

// ReleaseTools says that the caller's turn is complete, and starts the tools that wait.
func (c *Call) ReleaseTools() {
	c.do(func() {
		c.holding = false
		c.startHeld()
	})
}

// holds reports whether an effect must wait for the end of the caller's turn.
// A listing or a search changes nothing, and what acts on the line waits for the speech before it.
func (c *Call) holds(effect Effect) bool {
	return (c.holding || c.suspending) && effect.Kind == EffectCallTool && !effect.Call.ReadsOnly() && !effect.Call.Kind.OnLine()
}

// startHeld starts the held calls that the session has not taken back.
func (c *Call) startHeld() {
	if c.suspending {
		return
	}
	for _, effect := range c.held {
		if c.session.runIndex(effect.ID) >= 0 {
			c.callTool(effect)
		}
	}
	c.held = nil
	c.withdraw(UpdateHeld)
}

func (c *Call) abandonHeld() {
	held := c.held
	c.held = nil
	for _, effect := range held {
		c.answer(Input{Kind: InputTool, ID: effect.ID, Result: nodes.ToolResult{Failure: "not started, as the call ended first"}})
	}
}

// unstarted returns the calls that an input of the caller may take back, beside
// those that the host names: the held ones, and actions that it has yet to read.
func (c *Call) unstarted(in Input) []int {
	ids := slices.Clone(in.Unstarted)
	for _, effect := range c.held {
		ids = append(ids, effect.ID)
	}
	if in.Kind != InputInterrupted {
		return ids
	}
	for _, update := range c.queue {
		if update.Kind == UpdateAction {
			ids = append(ids, update.ID)
		} else if c.announcesWaiting(update) {
			ids = append(ids, update.Event.ID)
		}
	}
	return ids
}

// dropWithdrawn forgets the calls that a step has taken back, and starts the held ones that stand.
func (c *Call) dropWithdrawn(unstarted []int) {
	for _, id := range unstarted {
		if c.session.runIndex(id) < 0 {
			delete(c.tools.waiting, id)
			c.queue = slices.DeleteFunc(c.queue, func(u Update) bool { return u.Kind == UpdateAction && u.ID == id })
		}
	}
	c.startHeld()
}
