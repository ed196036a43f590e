package voice

import (
	"log/slog"
	"slices"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/calls"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// take puts one of the call's updates into the reply.
func (c *conversation) take(update interpreter.Update) {
	switch update.Kind {
	case interpreter.UpdateEvent:
		c.note(update.Event)
	case interpreter.UpdateText:
		c.say(update)
	case interpreter.UpdateAction:
		c.act(update)
	case interpreter.UpdateHeld:
		c.askForConfirmation()
	case interpreter.UpdateListen, interpreter.UpdateEnd:
		c.outcome.speech = c.forClient(update.Speech)
		c.outcome.ended = update.Text
		c.outcome.hangUp = update.Text != "" && update.Text != nodes.EndedByTransfer
		c.finish(false)
	}
	c.takeDeferred()
}

func (c *conversation) say(update interpreter.Update) {
	if c.turn == nil {
		return
	}
	if update.Wait != nil {
		c.turn.Waited(update.Wait.ByCause)
	}
	if update.Text != "" {
		p := &piece{text: update.Text, line: update.ID, speech: c.forClient(update.Speech), opensLine: c.line != 0 && c.line != update.ID}
		if p.opensLine {
			p.text = " " + p.text
		}
		c.line = update.ID
		c.turn.Spoke()
		c.withheld = append(c.withheld, p)
	}
	c.midLine = !update.Last
	if !c.mayPrecedeTransfer(update) {
		c.flush()
	}
}

// everySilence is more reminders than any node has.
const everySilence = 1000

// forClient has the client ask after every silence, if the flow routes on one. The client counts
// reminders from the caller's last words, and the call from each node; one too many gets no words.
func (c *conversation) forClient(speech *interpreter.Speech) *interpreter.Speech {
	if speech == nil || !graph.Of(c.agent.Flow).RoutesOnSilence {
		return speech
	}
	asking := *speech
	asking.ReminderCount = everySilence
	return &asking
}

func (c *conversation) flush() {
	for _, p := range c.withheld {
		c.last.reply.write(p, nil)
	}
	c.withheld = nil
}

// note logs an event. Events hold no secret, and the log gets nobody's words.
func (c *conversation) note(event interpreter.Event) {
	c.outcome.node = event.Node
	switch event.Kind {
	case interpreter.EventEntered:
		c.debug("node entered", "node", event.Node, "edge", event.Edge.Kind)
	case interpreter.EventRolledBack:
		c.debug("turn rolled back", "node", event.Node)
	case interpreter.EventProblem:
		c.outcome.troubled = true
		c.log().Warn("problem in a call", "node", event.Node, "problem", event.Text)
	case interpreter.EventToolResult, interpreter.EventToolError:
		c.noteResult(event)
		fallthrough
	case interpreter.EventToolCall:
		c.outcome.usedTool = true
		if c.turn != nil {
			c.last.reply.write(&piece{event: &event}, nil)
		} else {
			c.early = append(c.early, &piece{event: &event})
		}
	default:
	}
}

func (c *conversation) debug(message string, attributes ...any) {
	if c.hub.env.Log.Enabled(c.ctx, slog.LevelDebug) {
		c.log().Debug(message, attributes...)
	}
}

func (c *conversation) noteResult(event interpreter.Event) {
	c.acting = slices.DeleteFunc(c.acting, func(id int) bool { return id == event.ID })
	c.saveResult()
	if event.Kind == interpreter.EventToolError {
		calls.LogFailures(c.log(), []interpreter.Event{event})
	}
}
