package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A Caller gives its next turn in plain text. The dialogue has the agent's lines, and its own as it gave them.
// An entry of the role "note" follows a line after which the agent goes on unless the caller cuts in.
type Caller func(ctx context.Context, persona string, dialogue []interpreter.Entry) (string, error)

// HangUp ends the call, after any words that come with it.
const HangUp = "[hang up]"

const (
	roleAgent  = "agent"
	roleCaller = "user"
	roleNote   = "note"

	mayCutIn = "(The agent is about to go on. Write [silence] to let it, or speak only to stop it.)"

	pause         = 10 * time.Second
	maxReplyBytes = 64 << 10
)

const callerPrompt = `You are the caller described below, on the phone with a company's agent. Each message that you get is what the agent has just said.
Answer with the words that you say next, and nothing else: one short turn, with no label and no description.
Never speak as the agent. If you are asked for a detail that is not given below, make up a likely one.
Only if you must use the keypad, write the keys, as in [press 123#]. To say nothing, write [silence].
When the conversation is over, or leads nowhere, write ` + HangUp + ` after your last words.

# The caller
`

// modelCaller shows a model the call from the other side: the agent is its user.
func modelCaller(model nodes.Model) Caller {
	return func(ctx context.Context, persona string, dialogue []interpreter.Entry) (string, error) {
		messages := []nodes.Message{{Role: "system", Content: callerPrompt + persona}}
		var heard []string
		listen := func() {
			messages = append(messages, nodes.Message{Role: "user", Content: cmp.Or(strings.Join(heard, "\n"), "(The agent says nothing.)")})
			heard = nil
		}
		for _, entry := range dialogue {
			if entry.Role != roleCaller {
				heard = append(heard, entry.Content)
				continue
			}
			listen()
			messages = append(messages, nodes.Message{Role: "assistant", Content: entry.Content})
		}
		listen()
		reply, err := model.Complete(ctx, &nodes.ModelRequest{Purpose: nodes.PurposeReply, Messages: messages}, nil)
		return reply.Text, err
	}
}

// Models vary the marks that they are told to write.
var (
	hangUpMark  = regexp.MustCompile(`(?i)[\[(<*~]+\s*(?:hangs?[ _-]?up|ends?[ _](?:the )?call(?: now)?)\s*\.?[\])>*~]+|^hang[ _-]?up\W*$`)
	keysMark    = regexp.MustCompile(`(?i)[\[(<]\s*press(?:es)?:?\s*([0-9*#][0-9*# -]*)[\])>]`)
	silenceMark = regexp.MustCompile(`(?i)[\[(<]\s*silence\s*[\])>]`)
	callerLabel = regexp.MustCompile(`(?i)^(?:caller|user):`)
)

// A move is what a caller's reply does: an input, a hang-up, or one and then the other.
type move struct {
	input  *interpreter.Input
	hangUp bool
}

func parseMove(reply string) (m move, err error) {
	if len(reply) > maxReplyBytes {
		return m, fmt.Errorf("its reply has %d bytes; the limit is %d", len(reply), maxReplyBytes)
	}
	reply = strings.TrimSpace(callerLabel.ReplaceAllString(strings.TrimSpace(reply), ""))
	m.hangUp = hangUpMark.MatchString(reply)
	words := strings.TrimSpace(silenceMark.ReplaceAllString(hangUpMark.ReplaceAllString(reply, ""), ""))
	keys := ""
	for _, match := range keysMark.FindAllStringSubmatch(reply, -1) {
		keys += strings.NewReplacer(" ", "", "-", "").Replace(match[1])
	}
	switch {
	case keys != "":
		m.input = &interpreter.Input{Kind: interpreter.InputKeypad, Text: keys, Complete: true}
	case words != "":
		m.input = &interpreter.Input{Kind: interpreter.InputUser, Text: words}
	case silenceMark.MatchString(reply):
		m.input = &interpreter.Input{Kind: interpreter.InputSilence, Duration: pause}
	case !m.hangUp:
		return m, errors.New("its reply is empty")
	}
	return m, nil
}

// A conversation is the caller's side of one run.
type conversation struct {
	*Case
	caller   Caller
	dialogue []interpreter.Entry
	// heard counts the events that the dialogue has taken in.
	heard int
	turns int
	// free counts the latest moves in a row that were no turn.
	free    int
	leaving bool
	err     error
}

// next returns nil once the call is over, or must stop.
func (c *conversation) next(ctx context.Context, call *scenario.Result) *scenario.Turn {
	playing := c.playingLine(call)
	isFree := playing != nil && c.free < maxFreeMoves
	switch {
	case call.Session.Ended() != "" || modelFailure(call) != nil:
		return nil
	case c.leaving:
		return &scenario.Turn{Inputs: []interpreter.Input{{Kind: interpreter.InputHangUp}}}
	case c.turns == c.maxTurns && !isFree:
		return nil
	}
	m, err := c.nextMove(ctx, call, playing)
	if err != nil {
		c.err = fmt.Errorf("the caller failed: %w", err)
		return nil
	}
	c.leaving = m.hangUp
	if m.input == nil {
		return c.next(ctx, call)
	}
	if isFree {
		c.free++
	} else {
		c.turns++
	}
	if playing == nil {
		c.free = 0
	}
	return &scenario.Turn{Inputs: []interpreter.Input{*m.input}}
}

// nextMove takes the node whose line is playing, if there is one.
func (c *conversation) nextMove(ctx context.Context, call *scenario.Result, playing *graph.Node) (move, error) {
	if playing != nil {
		return c.answerLine(ctx, playing, call.Events)
	}
	c.listen(call.Events)
	return c.ask(ctx)
}

func (c *conversation) listen(events []interpreter.Event) {
	for _, event := range events[c.heard:] {
		if event.Kind == interpreter.EventAgent {
			c.dialogue = append(c.dialogue, interpreter.Entry{Role: roleAgent, Content: event.Text})
		}
	}
	c.heard = len(events)
}

func (c *conversation) ask(ctx context.Context) (move, error) {
	reply, err := c.caller(ctx, c.persona, slices.Clone(c.dialogue))
	if err != nil {
		return move{}, err
	}
	c.dialogue = append(c.dialogue, interpreter.Entry{Role: roleCaller, Content: reply})
	return parseMove(reply)
}

// modelFailure finds a request that the agent's model did not answer. The flow
// goes on from there, but the run then says nothing about its prompts.
func modelFailure(call *scenario.Result) error {
	for _, input := range call.Inputs {
		if input.Failure != "" {
			return fmt.Errorf("the agent's model failed: %s", input.Failure)
		}
	}
	return nil
}
