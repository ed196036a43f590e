package voice

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/callflow/callflow/internal/core/align"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/calls"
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
	// results are what the client's own tools gave.
	results results
	// confirms and wait are for a client that may ask before the caller has finished.
	// It confirms the turn when asked by a tool call, or else within this time.
	confirms bool
	wait     time.Duration
	// can is what the client does on the line.
	can map[nodes.ToolKind]bool
	// responseID is Retell's. point finds a call with no id in the store.
	responseID int64
	point      string
	// reply takes the answer.
	reply *reply
}

// A conversation turns requests, each with the whole transcript, into the inputs
// of one call, and the call's updates into replies.
type conversation struct {
	hub         *hub
	id, channel string
	// journal is nil if nothing of the call is stored.
	journal *calls.Journal
	// ctx is that of the call's agents.
	ctx   context.Context
	began time.Time
	// count tells the telemetry of the end.
	count func(reason string)
	inbox chan func()
	done  chan struct{}
	// stopping is closed when the server cuts its calls off.
	stopping <-chan struct{}
	// anonymous: the client gave the call no id. adopted: it was taken from the store.
	anonymous, adopted bool
	// inherited is the last request of the conversation that this one was copied from.
	inherited *request
	registration

	// The rest belongs to the goroutine of run, and can be read once done is closed.
	agent *agents.Agent
	call  *interpreter.Call
	file  *recordFile
	// earlierLegs are the calls of agents that have handed over, until their tools finish.
	earlierLegs sync.WaitGroup
	// swaps counts those of this reply, of which inheritedBytes were said before the last.
	swaps, inheritedBytes int
	last                  request
	// active is when that came.
	active time.Time
	// turn is set while the reply to last is being written.
	turn *telemetry.Turn
	// deferred is a request that waits for the opening, or for missed turns, to pass unsaid.
	deferred *request
	lag      lag
	// line is the id of the last line in the reply, and midLine says that more of it is to come.
	line    int
	midLine bool
	// withheld is text that a transfer may yet have to join.
	withheld []*piece
	outcome  outcome
	// earlier is what was heard of this turn's answer before the reply to last.
	earlier string
	// transfer went out with the last reply, and has no result yet. overtaken
	// counts the requests in a row that have come in the way of a transfer.
	transfer  *interpreter.Update
	overtaken int
	// transferAsked is when it went out.
	transferAsked time.Time
	hold
	// early holds events that came between two replies.
	early []*piece
	// acting are the tools that have begun to act, and have no result yet.
	acting        []int
	unsavedResult bool

	closing, suspended bool
	departed           time.Time
	// reason is why the call is over. It stays empty for one that goes on elsewhere.
	reason string
}

func (c *conversation) log() *slog.Logger {
	return c.hub.env.Log.With("channel", c.channel, "agent", c.agent.ID, "call", c.id)
}

// respond returns the reply to a request, which is an earlier one if it is a repeat.
func (c *conversation) respond(r request) (*reply, error) {
	err := c.do(func() error {
		if c.last.reply == nil && c.inherited != nil {
			c.last = *c.inherited
		}
		c.active = time.Now()
		if earlier := c.earlierReply(r.transcript); earlier != nil {
			r.reply = earlier
			return nil
		}
		if len(r.transcript.lastWords()) <= maxTurnBytes && c.catchUp(r) {
			return nil
		}
		n := r.transcript.since(c.last.transcript)
		if c.deferred == nil && c.startedElsewhere(r.transcript, n) {
			c.log().Warn("the call is new here but has a history; the flow starts from its beginning")
			n = news{words: r.transcript.lastWords()}
		}
		switch {
		case len(n.words) > maxTurnBytes:
			return errTurnTooLong
		case c.deferred != nil: // what nobody hears is still passing
			c.deferred.reply.write(nil, &outcome{superseded: true})
			c.deferred = &r
		case c.last.reply == nil:
			c.open(r)
		case c.isResend(r, n):
			r.reply = c.last.reply
		case c.outcome.held && n.words == "":
			c.goOnConfirmed(r, n)
		case c.mayLackWhatWasHeard(r, n):
			r.reply.write(nil, &outcome{node: c.outcome.node, held: true, callID: rand.Text()})
		case c.transferIsUnderWay(r, n):
			c.skip(r)
		case c.wasOnlyNoise(r, n):
			c.sayTheRest(r, n)
		default:
			c.advance(r, n)
		}
		return nil
	})
	if errors.Is(err, errGone) && c.reason != "" {
		return c.answerLate(r), nil
	}
	return r.reply, err
}

// isResend reports whether a request holds nothing that the last one did not. A
// reminder is new only after a reply that was silent.
func (c *conversation) isResend(r request, n news) bool {
	if n.words != "" || align.HasWords(n.heard) || r.results.last != nil {
		return false
	}
	return !r.reminder || c.turn != nil || c.last.reply.text() != ""
}

// startedElsewhere reports whether the first turns of a call hold far more than
// this server said, as after a restart. Acting on them again could repeat a tool.
func (c *conversation) startedElsewhere(t transcript, n news) bool {
	if len(c.last.transcript) > 0 || len(t) <= 2 {
		return false
	}
	if c.last.reply == nil {
		return true
	}
	said := c.last.reply.text()
	_, beyond := align.Heard(said, n.heard)
	return len(beyond) > len(said)
}

// wasOnlyNoise reports whether the client asks again after a sound that cut a reply off, and made no turn.
func (c *conversation) wasOnlyNoise(r request, n news) bool {
	if c.channel != channelOpenAI || c.turn != nil || n.words != "" || n.lost || r.results.last != nil || c.outcome.awaitsClient() {
		return false
	}
	heard, whole := c.last.reply.heardOf(n.heard)
	return heard != "" && !whole
}

// sayTheRest finishes the last reply. The call need not know that it was cut.
func (c *conversation) sayTheRest(r request, n news) {
	heard, _ := c.last.reply.heardOf(n.heard)
	rest := c.last.reply.after(len(heard))
	c.earlier = strings.TrimSpace(c.earlier + " " + heard)
	c.begin(r)
	c.withheld = rest
	c.finish(false)
}

// skip answers with no words, and leaves what the request holds for the next one to bring.
func (c *conversation) skip(r request) { r.reply.write(nil, &outcome{node: c.outcome.node}) }

// open takes the first request. The call has started, and none of its opening has been read.
func (c *conversation) open(r request) {
	switch t := r.transcript; {
	case len(t) == 2 && t[1].user: // the client has said a greeting of its own
		c.deferred = &r
		c.begin(request{ctx: r.ctx, reply: newReply()})
	case t.lastWords() == "":
		c.begin(r)
	default:
		c.answer(r, interpreter.Input{Kind: interpreter.InputInterrupted}, c.inputOf(r, news{words: t.lastWords()}))
	}
}

// advance tells the call what the transcript shows, and opens the next reply.
func (c *conversation) advance(r request, n news) {
	heard, whole := c.last.reply.heardOf(n.heard)
	cut := c.turn != nil || c.outcome.held || !whole
	var inputs []interpreter.Input
	if cut {
		inputs = append(inputs, c.interruption(heard))
	}
	inputs = append(inputs, c.inputOf(r, n))

	transfer := c.transfer
	c.transfer = nil
	if transfer == nil {
		c.overtaken = 0
	} else if result, settled := c.transferResult(r, n, cut); settled {
		inputs = append(inputs, interpreter.Input{Kind: interpreter.InputTool, ID: transfer.ID, Result: result})
		c.overtaken, transfer = 0, nil
	} else {
		c.overtaken++
		inputs[0].Unstarted = []int{transfer.ID}
	}

	c.finish(true)
	c.lag.diverged = c.lag.diverged && c.deferred != nil
	if c.answer(r, inputs...) && transfer != nil && c.stillStands(transfer.ID) {
		c.act(*transfer)
	}
}

func (c *conversation) interruption(heard string) interpreter.Input {
	heard = heard[min(c.inheritedBytes, len(heard)):]
	return interpreter.Input{Kind: interpreter.InputInterrupted, Text: strings.TrimSpace(c.earlier + " " + heard)}
}

// inputOf returns what the caller has done: spoken, pressed keys, or nothing.
func (c *conversation) inputOf(r request, n news) interpreter.Input {
	keys, more := keysIn(n.words)
	if n.words == "" {
		return interpreter.Input{Kind: interpreter.InputSilence, Duration: c.silence(r)}
	}
	if keys != "" {
		g := graph.Of(c.agent.Flow)
		switch node := g.ByID[c.call.Session().Node()]; {
		case more && node.Collect == nil:
		case g.KeypadAt(node).Off: // they make no turn
			return interpreter.Input{Kind: interpreter.InputSilence}
		default:
			return interpreter.Input{Kind: interpreter.InputKeypad, Text: keys, Complete: true}
		}
	}
	return interpreter.Input{Kind: interpreter.InputUser, Text: n.words, Replace: n.replace}
}

// answer opens the reply to a request, and reports whether the call took its inputs.
func (c *conversation) answer(r request, inputs ...interpreter.Input) bool {
	ctx := c.begin(r)
	c.earlier = ""
	spoke := slices.ContainsFunc(inputs, func(in interpreter.Input) bool { return in.Kind == interpreter.InputUser })
	if spoke && (r.isUnconfirmed() || r.wait > 0) {
		c.holdTools(r.wait)
	} else {
		defer c.releaseTools()
	}
	return c.send(ctx, inputs...)
}

// silence returns how long the caller has been silent. The client does not say,
// but it has been told the node's reminder time.
func (c *conversation) silence(r request) time.Duration {
	if !r.reminder || r.results.last != nil {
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
		c.log().Error("the call refused a turn", "error", err)
	}
	c.outcome.hangUp = c.outcome.ended != "" && c.outcome.ended != nodes.EndedByTransfer && c.last.results.last == nil
	c.finish(false)
	return false
}

func (c *conversation) begin(r request) (ctx context.Context) {
	c.last = r
	c.line, c.midLine = 0, false
	c.swaps, c.inheritedBytes = 0, 0
	c.outcome = outcome{node: c.outcome.node, callID: rand.Text()}
	for _, p := range c.early {
		r.reply.write(p, nil)
	}
	c.early = nil
	ctx, c.turn = c.hub.env.Telemetry.StartTurn(r.ctx, c.channel, c.agent.ID, c.id)
	c.last.ctx = ctx
	return ctx
}

// finish closes the reply, if one is open.
func (c *conversation) finish(superseded bool) {
	if c.turn == nil {
		return
	}
	if superseded {
		c.withheld = nil
	}
	c.flush()
	end, result := c.outcome, telemetry.OK
	if end.troubled {
		result = telemetry.Failed
	}
	end.superseded = superseded
	if superseded {
		result = telemetry.Cancelled
	}
	settled := !superseded && !c.closing && c.deferred == nil
	var checkpoint interpreter.Checkpoint
	if !superseded && c.anonymous && !end.held {
		checkpoint = c.checkpoint()
		end.fork = &fork{c.agent, checkpoint.Saved, c.journal.Branch(checkpoint.Recorded)}
	}
	c.turn.End(end.node, result)
	c.turn = nil
	if !settled {
		c.last.reply.write(nil, &end)
		return
	}
	c.hub.noteOutcome(c, &end)
	if end.ended != "" {
		c.saveGoodbye()
	}
	c.last.reply.write(nil, &end)
	if end.ended == "" && end.fork != nil {
		c.saveAt(checkpoint)
	} else if end.ended == "" {
		c.save()
	}
}
