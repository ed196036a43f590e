package interpreter

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/callflow/callflow/nodes"
)

// A stream is the model request under way.
type stream struct {
	id     int
	speech *Speech
	speaks bool
	cancel context.CancelFunc
	// begun: words have arrived. held is the end of them, if it may start a secret.
	begun bool
	held  string
}

func (c *Call) ask(effect Effect) {
	reply := &stream{id: effect.ID, speech: effect.Speech, speaks: effect.Request.Purpose.Speaks()}
	var onText func(string)
	if reply.speaks {
		onText = func(text string) { c.post(func() { c.passOn(reply, text) }) }
	}
	c.reply = reply
	reply.cancel = c.work(func(ctx context.Context) {
		answer, err := c.host.Model.Complete(ctx, effect.Request, onText)
		c.post(func() { c.finishReply(reply, answer, err) })
	})
}

func (c *Call) passOn(reply *stream, text string) {
	if !reply.begun {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	if c.reply != reply || text == "" {
		return
	}
	reply.begun = true
	text, reply.held = c.session.state.Vars.RedactStart(reply.held + validText(text))
	if text != "" {
		c.say(Update{ID: reply.id, Text: text, Speech: reply.speech})
	}
}

func (c *Call) finishReply(reply *stream, answer nodes.ModelReply, err error) {
	if c.reply != reply {
		return
	}
	c.reply = nil
	rest := reply.held
	if reply.speaks && !reply.begun { // a model that does not stream
		rest = strings.TrimSpace(validText(answer.Text))
	}
	if reply.begun || rest != "" {
		c.say(Update{ID: reply.id, Text: c.session.Redact(rest), Speech: reply.speech, Last: true})
	}
	in := Input{Kind: InputModel, ID: reply.id, Reply: answer}
	if err != nil {
		in.Failure = cmp.Or(err.Error(), "no reason given")
	}
	c.answer(in)
}

func (c *Call) cancelReply(id int) {
	if c.reply != nil && c.reply.id == id {
		c.reply.cancel()
		c.reply = nil
	}
	c.queue = slices.DeleteFunc(c.queue, func(u Update) bool { return u.Kind == UpdateText && u.ID == id })
}
