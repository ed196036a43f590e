package voice

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/telemetry"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const maxTurnBytes = 100 << 10

var (
	errTurnTooLong = errors.New("the caller's turn is longer than the limit of 100 KiB")
	errGone        = errors.New("the call has been closed")
)

// A request asks for the agent's next words, in either protocol.
type request struct {
	// ctx gives the turn's span its parent.
	ctx        context.Context
	transcript transcript
	// reminder: the client asks because the caller is silent.
	reminder bool
	// result is the client's word on the action of the last reply.
	result *nodes.ToolResult
	// can is what the client does on the line.
	can map[nodes.ToolKind]bool
	// reply takes the answer.
	reply *reply
}

// A conversation turns requests, each with the whole transcript, into the inputs
// of one call, and the call's updates into replies.
type conversation struct {
	id, channel string
	agent       *agents.Agent
	call        *interpreter.Call
	log         *slog.Logger
	telemetry   *telemetry.Telemetry
	inbox       chan func()
	done        chan struct{}
	// anonymous: the client gave the call no id.
	anonymous bool
	// inherited is the last request of the conversation that this one was copied from.
	inherited *request
	registration

	// The rest belongs to the goroutine of run.
	last request
	// turn is set while the reply to last is being written.
	turn *telemetry.Turn
	// deferred is a first request that waits for the opening to pass unsaid.
	deferred *request
	// line is the id of the last line in the reply.
	line    int
	outcome outcome
	// transfer went out with the last reply, and has no result yet.
	transfer *interpreter.Update
	repeated bool
	// early holds events that came between two replies.
	early   []*piece
	closing bool
}

func (c *conversation) run() {
	defer close(c.done)
	for {
		var updates <-chan interpreter.Update // the opening waits for a request to answer
		if c.last.reply != nil || c.closing {
			updates = c.call.Updates()
		}
		select {
		case update, open := <-updates:
			if !open {
				c.outcome.ended = c.call.Session().Ended()
				c.finishAll()
				return
			}
			c.take(update)
		case f := <-c.inbox:
			f()
		}
	}
}

// do runs f in the conversation's goroutine.
func (c *conversation) do(f func() error) error {
	result := make(chan error, 1)
	select {
	case c.inbox <- func() { result <- f() }:
		return <-result
	case <-c.done:
		return errGone
	}
}

// respond returns the reply to a request, which is an earlier one if it is a repeat.
func (c *conversation) respond(r request) (*reply, error) {
	err := c.do(func() error {
		if c.last.reply == nil && c.inherited != nil {
			c.last = *c.inherited
		}
		n := r.transcript.since(c.last.transcript)
		if c.startedElsewhere(r.transcript, n) {
			c.log.Warn("the call is new here but has a history; the flow starts from its beginning")
			n = news{words: r.transcript.lastWords()}
		}
		switch {
		case len(n.words) > maxTurnBytes:
			return errTurnTooLong
		case c.deferred != nil: // the greeting is still passing
			c.deferred.reply.write(nil, &outcome{superseded: true})
			c.deferred = &r
		case c.last.reply == nil:
			c.open(r)
		case c.isResend(r, n):
			r.reply = c.last.reply
		default:
			c.advance(r, n)
		}
		return nil
	})
	return r.reply, err
}

// isResend reports whether a request holds nothing that the last one did not. A
// reminder is new only after a reply that was silent.
func (c *conversation) isResend(r request, n news) bool {
	if n.words != "" || letters(n.heard) > 0 || r.result != nil {
		return false
	}
	return !r.reminder || c.turn != nil || c.last.reply.text() != ""
}

// startedElsewhere reports whether the first turns of a call hold far more than
// this server said, as after a restart. Acting on them again could repeat a tool.
func (c *conversation) startedElsewhere(t transcript, n news) bool {
	return len(c.last.transcript) == 0 && len(t) > 2 && (c.last.reply == nil || letters(n.heard) > 2*letters(c.last.reply.text()))
}

// open takes the first request. The call has started, and none of its opening has been read.
func (c *conversation) open(r request) {
	switch t := r.transcript; {
	case len(t) == 2 && t[1].user: // the client has said a greeting of its own
		c.deferred = &r
		c.begin(request{ctx: r.ctx, reply: newReply()})
	case t.lastWords() == "":
		c.begin(r)
	default:
		c.send(c.begin(r), interpreter.Input{Kind: interpreter.InputInterrupted}, interpreter.Input{Kind: interpreter.InputUser, Text: t.lastWords()})
	}
}

// advance tells the call what the transcript shows, and opens the next reply.
func (c *conversation) advance(r request, n news) {
	said := c.last.reply.text()
	cut := c.turn != nil || letters(n.heard) < letters(said)
	if letters(n.heard) >= letters(said) {
		n.heard = said
	}
	// A transfer takes place once its line has been spoken. If the client asks on
	// after that, the transfer has failed; if before, it is asked for again.
	transfer := c.transfer
	again := transfer != nil && r.result == nil && (cut || said == "" && !c.repeated)
	sayAgain := again && letters(n.heard) == 0

	var inputs []interpreter.Input
	if cut && !sayAgain {
		inputs = append(inputs, interpreter.Input{Kind: interpreter.InputInterrupted, Text: n.heard})
	}
	if n.words != "" {
		inputs = append(inputs, interpreter.Input{Kind: interpreter.InputUser, Text: n.words, Replace: n.replace})
	} else {
		inputs = append(inputs, interpreter.Input{Kind: interpreter.InputSilence, Duration: c.silence(r)})
	}
	if transfer != nil && !again {
		result := nodes.ToolResult{Failure: "the transfer did not take place"}
		if r.result != nil {
			result = *r.result
		}
		inputs = append(inputs, interpreter.Input{Kind: interpreter.InputTool, ID: transfer.ID, Result: result})
	}

	c.finish(true)
	c.transfer, c.repeated = nil, again
	if !c.send(c.begin(r), inputs...) || !again {
		return
	}
	if sayAgain && said != "" {
		r.reply.write(&piece{text: said}, nil)
	}
	c.act(*transfer)
}

// silence returns how long the caller has been silent. The client does not say,
// but it has been told the node's reminder time.
func (c *conversation) silence(r request) time.Duration {
	if !r.reminder || r.result != nil {
		return 0
	}
	return graph.Of(c.agent.Flow).ByID[c.call.Session().Node()].Speech.ReminderAfter
}

// send reports whether the call took the inputs. If not, the reply is finished.
func (c *conversation) send(ctx context.Context, inputs ...interpreter.Input) bool {
	err := c.call.Send(ctx, inputs...)
	if err == nil {
		return true
	}
	c.outcome.ended = c.call.Session().Ended()
	if c.outcome.ended == "" {
		c.log.Error("the call refused a turn", "error", err)
	}
	c.outcome.hangUp = c.outcome.ended != "" && c.last.result == nil
	c.finish(false)
	return false
}

func (c *conversation) begin(r request) (ctx context.Context) {
	c.last = r
	c.line = 0
	c.outcome = outcome{node: c.outcome.node}
	for _, p := range c.early {
		r.reply.write(p, nil)
	}
	c.early = nil
	ctx, c.turn = c.telemetry.StartTurn(r.ctx, c.channel, c.agent.ID, c.id)
	c.last.ctx = ctx
	return ctx
}

// finish closes the reply, if one is open.
func (c *conversation) finish(superseded bool) {
	if c.turn == nil {
		return
	}
	end, result := c.outcome, telemetry.OK
	if end.troubled {
		result = telemetry.Failed
	}
	end.superseded = superseded
	if superseded {
		result = telemetry.Cancelled
	} else if c.anonymous {
		end.session = c.call.Session()
	}
	c.turn.End(end.node, result)
	c.last.reply.write(nil, &end)
	c.turn = nil
}

func (c *conversation) finishAll() {
	c.outcome.hangUp = true
	c.finish(false)
	if c.deferred != nil {
		c.deferred.reply.write(nil, &c.outcome)
	}
}

func (c *conversation) take(update interpreter.Update) {
	switch update.Kind {
	case interpreter.UpdateEvent:
		c.note(update.Event)
	case interpreter.UpdateText:
		c.say(update)
	case interpreter.UpdateAction:
		c.act(update)
	case interpreter.UpdateListen, interpreter.UpdateEnd:
		c.outcome.speech = update.Speech
		c.outcome.ended = update.Text
		c.outcome.hangUp = update.Text != "" && update.Text != nodes.EndedByTransfer
		c.finish(false)
		if r := c.deferred; r != nil {
			c.deferred = nil
			c.send(c.begin(*r), interpreter.Input{Kind: interpreter.InputUser, Text: r.transcript.lastWords()})
		}
	}
}

func (c *conversation) say(update interpreter.Update) {
	text := update.Text
	if c.turn == nil || text == "" {
		return
	}
	if c.line != 0 && c.line != update.ID {
		text = " " + text
	}
	c.line = update.ID
	c.turn.Spoke()
	c.last.reply.write(&piece{text: text, speech: update.Speech}, nil)
}

// note logs an event. Events hold no secret, and the log gets nobody's words.
func (c *conversation) note(event interpreter.Event) {
	c.outcome.node = event.Node
	switch event.Kind {
	case interpreter.EventEntered:
		c.log.Debug("node entered", "node", event.Node, "edge", event.Edge.Kind)
	case interpreter.EventRolledBack:
		c.log.Debug("turn rolled back", "node", event.Node)
	case interpreter.EventProblem:
		c.outcome.troubled = true
		c.log.Warn("problem in a call", "node", event.Node, "problem", event.Text)
	case interpreter.EventToolError:
		c.log.Warn("tool failed", "node", event.Node, "tool", event.Name, "error", event.Text[:min(len(event.Text), 300)])
		fallthrough
	case interpreter.EventToolCall, interpreter.EventToolResult:
		c.outcome.usedTool = true
		if c.turn != nil {
			c.last.reply.write(&piece{event: &event}, nil)
		} else {
			c.early = append(c.early, &piece{event: &event})
		}
	default:
	}
}

// hangUp ends the call. final is the client's last transcript, if it sent any
// after its last request.
func (c *conversation) hangUp(reason string, final transcript) {
	_ = c.do(func() error { // either error says that the call is over already
		c.closing = true
		var inputs []interpreter.Input
		if len(final) > 0 && c.last.reply != nil && c.outcome.ended == "" && c.transfer == nil {
			if heard := final.since(c.last.transcript).heard; letters(heard) > 0 && letters(heard) < letters(c.last.reply.text()) {
				inputs = append(inputs, interpreter.Input{Kind: interpreter.InputInterrupted, Text: heard})
			}
		}
		if c.transfer != nil { // a client that has transferred the call just leaves
			inputs = append(inputs, interpreter.Input{Kind: interpreter.InputTool, ID: c.transfer.ID})
			c.transfer = nil
		}
		return c.call.Send(context.Background(), append(inputs, interpreter.Input{Kind: interpreter.InputHangUp, Text: reason})...)
	})
}
