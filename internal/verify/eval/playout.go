package eval

import (
	"context"
	"slices"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

// maxFreeMoves is how many moves in a row count as no turn, so that a cycle of such lines ends.
const maxFreeMoves = 10

// playingLine returns the node whose line must be heard to its end before the call goes on, or nil.
func (c *conversation) playingLine(call *scenario.Result) *graph.Node {
	g := graph.Of(c.flow)
	node := g.ByID[call.Session.Node()]
	callerOpens := g.UserStarts && len(c.dialogue) == 0
	if node == nil || !node.WaitUntilHeard || call.Options.Chat || callerOpens {
		return nil
	}
	return node
}

// answerLine lets the caller cut in once. If that leads nowhere, the line is said again and plays out.
func (c *conversation) answerLine(ctx context.Context, node *graph.Node, events []interpreter.Event) (move, error) {
	playOut := &interpreter.Input{Kind: interpreter.InputSilence, Duration: node.Speech.ReminderAfter}
	isEntry := func(event interpreter.Event) bool { return event.Kind == interpreter.EventEntered }
	if c.free > 0 && !slices.ContainsFunc(events[c.heard:], isEntry) {
		return move{input: playOut}, nil
	}
	c.listen(events)
	c.dialogue = append(c.dialogue, interpreter.Entry{Role: roleNote, Content: mayCutIn})
	m, err := c.ask(ctx)
	if m.input != nil && m.input.Kind == interpreter.InputSilence {
		m.input = playOut // any longer would run on into the next node
	}
	return m, err
}
