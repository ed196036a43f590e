package voice

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/calls"
	"github.com/callflow/callflow/internal/serve/telemetry"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// run is the conversation's goroutine, until the call is over or goes on elsewhere.
func (c *conversation) run() {
	switch c.serve() {
	case idle:
		c.hub.running.Go(c.run) // a turn grows the stack, and a call would keep that all the while its caller speaks
		return
	case over:
		c.end()
		c.log().Info("call ended", "reason", c.reason, "node", c.outcome.node, "seconds", time.Since(c.began).Round(time.Millisecond).Seconds())
	case elsewhere:
		c.leave()
		c.log().Info("call left to another server", "node", c.outcome.node)
	}
	close(c.done)
	c.retireLeg()
	c.earlierLegs.Wait()
	c.hub.retire(c)
}

// A pause is why serve has returned.
type pause int

const (
	idle pause = iota
	over
	elsewhere
)

func (c *conversation) serve() pause {
	for worked := false; !c.suspended; worked = true {
		if worked && c.turn == nil {
			return idle
		}
		var updates <-chan interpreter.Update // the opening waits for a request to answer
		if c.last.reply != nil && !c.outcome.held || c.closing {
			updates = c.call.Updates()
		}
		select {
		case update, open := <-updates:
			switch {
			case open:
				c.take(update)
			case c.closing || !c.journal.Durable():
				return over
			default:
				return elsewhere
			}
		case f := <-c.inbox:
			f()
			c.takeDeferred()
		case <-c.journal.Lost():
			return elsewhere
		case <-c.stopping:
			if c.journal.Durable() && !c.closing {
				return elsewhere
			}
			c.closing, c.stopping = true, nil
		}
	}
	return elsewhere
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

func (c *conversation) end() {
	session := c.call.Session()
	c.reason = cmp.Or(session.Ended(), reasonShutdown)
	c.outcome.ended, c.outcome.node = session.Ended(), session.Node()
	c.outcome.hangUp = c.outcome.hangUp || c.turn != nil
	c.finish(false)
	if c.deferred != nil {
		c.deferred.reply.write(nil, &outcome{node: c.outcome.node, ended: c.outcome.ended, hangUp: true})
	}
	if c.journal == nil {
		return
	}
	ending := calls.Ending{At: cmp.Or(c.departed, time.Now()), Reason: c.reason, Conversation: c.saved(false), Point: c.last.point}
	if len(graph.Of(c.agent.Flow).Report.After) > 0 {
		ending.Session = session
	}
	c.journal.End(ending)
}

// leave stores the call as it is, and sends whoever waits for a reply to the server that goes on with it.
func (c *conversation) leave() {
	atOnce, cancel := context.WithCancel(c.ctx)
	cancel()
	_, _ = c.call.Suspend(atOnce) // save takes a checkpoint that fits the conversation
	c.save()
	if c.turn != nil {
		c.turn.End(c.outcome.node, telemetry.Cancelled)
		c.last.reply.write(nil, &outcome{superseded: true, moved: true})
	}
	if c.deferred != nil {
		c.deferred.reply.write(nil, &outcome{superseded: true, moved: true})
	}
}

// suspend lets the tools that are running finish, until ctx ends, and then leaves the call.
func (c *conversation) suspend(ctx context.Context) {
	var call *interpreter.Call
	if c.do(func() error { call = c.call; return nil }) != nil {
		return
	}
	_, _ = call.Suspend(ctx) // leave takes a checkpoint that fits the conversation
	_ = c.do(func() error { c.suspended = true; return nil })
}

// hangUp ends the call.
func (c *conversation) hangUp(leaving departure) {
	_ = c.do(func() error { // either error says that the call is over already
		c.closing, c.departed = true, leaving.at
		var inputs []interpreter.Input
		if len(leaving.final) > 0 && c.last.reply != nil && c.outcome.ended == "" && c.transfer == nil {
			if heard, whole := c.last.reply.heardOf(leaving.final.since(c.last.transcript).heard); heard != "" && !whole {
				inputs = append(inputs, c.interruption(heard))
			}
		}
		if c.transfer != nil { // a client that has transferred the call just leaves
			inputs = append(inputs, interpreter.Input{Kind: interpreter.InputTool, ID: c.transfer.ID})
			c.transfer = nil
		}
		return c.call.Send(context.Background(), append(inputs, interpreter.Input{Kind: interpreter.InputHangUp, Text: leaving.reason})...)
	})
}

// answerLate is respond for a call that is over.
func (c *conversation) answerLate(r request) *reply {
	if c.last.reply != nil && c.isResend(r, r.transcript.since(c.last.transcript)) {
		return c.last.reply
	}
	hangUp := c.reason != nodes.EndedByTransfer && r.results.last == nil
	r.reply.write(nil, &outcome{node: c.outcome.node, ended: c.reason, hangUp: hangUp, callID: rand.Text()})
	return cmp.Or(c.earlierReply(r.transcript), r.reply)
}
