package interpreter

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/nodes"
)

// A stream is the model request under way.
type stream struct {
	id     int
	speech *Speech
	speaks bool
	cancel context.CancelFunc
	// arrived: text has come. begun: some has been passed on. stopped: the stop sequence has come.
	arrived, begun, stopped bool
	// held is the end of the text, if it may start a secret or the stop sequence.
	held string
}

func (c *Call) ask(effect Effect) {
	reply := &stream{id: effect.ID, speech: effect.Speech, speaks: effect.Request.Purpose.Speaks()}
	var onText func(string)
	if reply.speaks {
		onText = func(text string) { c.post(func() { c.passOn(reply, text) }) }
	}
	c.reply = reply
	asked := c.session.Clone()
	reply.cancel = c.work(func(ctx context.Context) {
		answer, err := c.asker.Ask(ctx, c.host.Model, asked, effect.Request, onText)
		c.post(func() { c.finishReply(reply, answer, err) })
	})
}

func (c *Call) passOn(reply *stream, text string) {
	if !reply.arrived {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	if c.reply != reply || reply.stopped || text == "" {
		return
	}
	reply.arrived = true
	text, reply.stopped = template.BeforeStop(reply.held + validText(text))
	var doubtful string
	if !reply.stopped {
		text, doubtful = template.HoldBackStop(text)
	}
	text, reply.held = c.session.state.Vars.RedactStart(text)
	reply.held += doubtful
	if text != "" {
		c.sayPiece(reply, Update{Text: text})
	}
}

func (c *Call) sayPiece(reply *stream, piece Update) {
	if !reply.begun {
		c.watch.lap(c.host.Clock.Now(), c.session)
		c.watch.stop()
	}
	reply.begun = true
	piece.ID, piece.Speech = reply.id, reply.speech
	c.say(piece)
}

func (c *Call) finishReply(reply *stream, answer nodes.ModelReply, err error) {
	if c.reply != reply {
		return
	}
	c.reply = nil
	rest := reply.held
	if reply.speaks && !reply.arrived { // a model that does not stream
		rest, _ = template.BeforeStop(strings.TrimSpace(validText(answer.Text)))
	}
	if reply.begun || rest != "" {
		c.sayPiece(reply, Update{Text: c.session.Redact(rest), Last: true})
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
