package voice

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/serve/calls"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// The types in this file are stored, as part of a call's state in package calls, whose format version covers them.

const (
	// maxSavedTranscript is how much of the client's transcript is stored. Older turns keep only their place.
	maxSavedTranscript = 256 << 10
	// resultSaveDelay lets a tool's result share the write at the end of its turn, if that comes at once.
	resultSaveDelay = 5 * time.Millisecond
)

// A savedConversation is the last request, with its reply as far as that had come.
type savedConversation struct {
	Transcript []savedUtterance        `json:"transcript,omitempty"`
	Reminder   bool                    `json:"reminder,omitempty"`
	Confirms   bool                    `json:"confirms,omitempty"`
	Can        map[nodes.ToolKind]bool `json:"can,omitempty"`
	ResponseID int64                   `json:"response_id,omitempty"`
	// Result is the latest of the client's tools, and Answered says that the request ended with it.
	Result   message `json:"result,omitzero"`
	Answered bool    `json:"answered,omitempty"`

	// Asked is false before the first request. Open says that the reply is not complete.
	Asked    bool         `json:"asked,omitempty"`
	Open     bool         `json:"open,omitempty"`
	Pieces   []savedPiece `json:"pieces,omitempty"`
	Withheld []savedPiece `json:"withheld,omitempty"`
	Line     int          `json:"line,omitempty"`
	Outcome  savedOutcome `json:"outcome"`
	Earlier  string       `json:"earlier,omitempty"`
	// Inherited is how many bytes of the reply are an earlier agent's.
	Inherited int `json:"inherited,omitempty"`

	Transfer      int       `json:"transfer,omitempty"`
	TransferAsked time.Time `json:"transfer_asked,omitzero"`
	Overtaken     int       `json:"overtaken,omitempty"`
	Holding       bool      `json:"holding,omitempty"`
	// Acting says that a tool was under way.
	Acting bool `json:"acting,omitempty"`
}

type savedUtterance struct {
	User     bool   `json:"user,omitempty"`
	Text     string `json:"text"`
	Messages int    `json:"messages"`
}

type savedPiece struct {
	Text         string `json:"text"`
	OpensLine    bool   `json:"opens_line,omitempty"`
	WithTransfer bool   `json:"with_transfer,omitempty"`
}

type savedOutcome struct {
	Node       string `json:"node,omitempty"`
	Ended      string `json:"ended,omitempty"`
	HangUp     bool   `json:"hang_up,omitempty"`
	Transfer   string `json:"transfer,omitempty"`
	ShowCaller bool   `json:"show_caller,omitempty"`
	Digits     string `json:"digits,omitempty"`
	Held       bool   `json:"held,omitempty"`
	CallID     string `json:"call_id,omitempty"`
	UsedTool   bool   `json:"used_tool,omitempty"`
}

// save has the call written behind, and returns the version that will hold it.
func (c *conversation) save() (version int64) {
	if !c.journal.Durable() {
		return c.saveAt(interpreter.Checkpoint{})
	}
	return c.saveAt(c.checkpoint())
}

func (c *conversation) checkpoint() interpreter.Checkpoint {
	checkpoint, err := c.call.Checkpoint()
	if err != nil {
		c.log().Error("the call cannot be saved", "error", err)
	}
	return checkpoint
}

func (c *conversation) saveAt(checkpoint interpreter.Checkpoint) (version int64) {
	c.unsavedResult = false
	if c.journal == nil {
		return 0
	}
	parting := c.hub.partingAfter(c.channel, &c.outcome)
	now := calls.Snapshot{Checkpoint: checkpoint, Point: c.last.point, Active: c.active, Grace: parting.after, Leaving: cmp.Or(c.outcome.ended, parting.reason)}
	if parting.transferred {
		now.Leaving = nodes.EndedByTransfer
	}
	if c.journal.Durable() {
		now.Conversation = c.saved(c.isAskedAgain(checkpoint))
	}
	return c.journal.Save(now)
}

// isAskedAgain reports whether the model is still writing the reply's last line, which a resumed call starts anew.
func (c *conversation) isAskedAgain(checkpoint interpreter.Checkpoint) bool {
	if c.turn == nil || !c.midLine {
		return false
	}
	session, err := interpreter.Restore(c.agent.Flow, checkpoint.Saved)
	return err == nil && drive.Find(session.Pending(), c.line).Request != nil
}

func (c *conversation) saved(withoutLastLine bool) []byte {
	last, o := c.last, c.outcome
	if c.reason != "" && slices.ContainsFunc(graph.Of(c.agent.Flow).Nodes, (*graph.Node).CollectsSecret) {
		last.transcript = last.transcript.withoutKeys()
	}
	s := savedConversation{
		Transcript: last.transcript.saved(), Reminder: last.reminder, Confirms: last.confirms, Can: last.can, ResponseID: last.responseID,
		Result: last.results.latest, Answered: last.results.last != nil,
		Asked: last.reply != nil, Open: c.turn != nil, Line: c.line, Earlier: c.earlier, Inherited: c.inheritedBytes,
		Outcome:   savedOutcome{o.node, o.ended, o.hangUp, o.transfer, o.showCaller, o.digits, o.held, o.callID, o.usedTool},
		Overtaken: c.overtaken, Holding: c.holding, Acting: len(c.acting) > 0,
	}
	dropped := 0
	if withoutLastLine {
		dropped = c.line
	}
	if s.Asked {
		pieces, _, _ := last.reply.state()
		s.Pieces, s.Withheld = savedPieces(pieces, dropped), savedPieces(c.withheld, dropped)
	}
	if withoutLastLine {
		s.Line = -len(s.Pieces) // no line's id, and zero only if the next line opens the reply
	}
	if c.transfer != nil {
		s.Transfer, s.TransferAsked = c.transfer.ID, c.transferAsked
	}
	data, _ := json.Marshal(&s) // text, numbers and a time always encode
	return data
}

// savedPieces joins the pieces of each line, and leaves out the events and one line.
func savedPieces(pieces []*piece, dropped int) (saved []savedPiece) {
	for _, p := range pieces {
		switch last := len(saved) - 1; {
		case p.event != nil || dropped != 0 && p.line == dropped:
		case last >= 0 && !p.opensLine && saved[last].WithTransfer == p.withTransfer:
			saved[last].Text += p.text
		default:
			saved = append(saved, savedPiece{p.text, p.opensLine, p.withTransfer})
		}
	}
	return saved
}

func (t transcript) saved() []savedUtterance {
	saved, size := make([]savedUtterance, len(t)), 0
	for i, u := range slices.Backward(t) {
		saved[i] = savedUtterance{User: u.user, Messages: u.messages}
		if size < maxSavedTranscript {
			saved[i].Text = u.text
		}
		size += len(u.text)
	}
	return saved
}

// readSaved returns nothing for a call whose conversation was not kept.
func readSaved(data []byte) (s savedConversation) {
	_ = json.Unmarshal(data, &s) // it is authenticated, so it is either empty or as it was written
	return s
}

// request returns the last request, with its reply.
func (s *savedConversation) request() request {
	r := request{ctx: context.Background(), reminder: s.Reminder, confirms: s.Confirms, can: s.Can, responseID: s.ResponseID}
	r.results.latest = s.Result
	if s.Answered {
		r.results.last = &s.Result
	}
	for _, u := range s.Transcript {
		r.transcript = append(r.transcript, utterance{u.User, u.Text, u.Messages})
	}
	if !s.Asked {
		return r
	}
	r.reply = newReply()
	r.reply.pieces = piecesOf(s.Pieces)
	if !s.Open {
		r.reply.outcome = new(s.outcome())
	}
	return r
}

func (s *savedConversation) outcome() outcome {
	o := s.Outcome
	return outcome{
		node: o.Node, ended: o.Ended, hangUp: o.HangUp, transfer: o.Transfer, showCaller: o.ShowCaller,
		digits: o.Digits, held: o.Held, callID: o.CallID, usedTool: o.UsedTool,
	}
}

func piecesOf(saved []savedPiece) (pieces []*piece) {
	for _, p := range saved {
		pieces = append(pieces, &piece{text: p.Text, opensLine: p.OpensLine, withTransfer: p.WithTransfer})
	}
	return pieces
}

// restore is for a conversation whose call has been resumed, and which is not running yet.
func (c *conversation) restore(s *savedConversation) {
	c.withheld, c.line = piecesOf(s.Withheld), s.Line
	c.earlier, c.inheritedBytes = s.Earlier, s.Inherited
	c.overtaken, c.holding = s.Overtaken, s.Holding
	if s.Open {
		c.lag.rewriting, c.lag.lostTool = true, s.Acting
		c.lag.stored = c.last.reply.text()
		c.last.ctx, c.turn = c.hub.env.Telemetry.StartTurn(c.last.ctx, c.channel, c.agent.ID, c.id)
	}
	if s.Transfer != 0 {
		c.transfer = &interpreter.Update{Kind: interpreter.UpdateAction, ID: s.Transfer, Action: drive.Find(c.call.Session().Pending(), s.Transfer).Call}
		c.transferAsked = s.TransferAsked
	}
	if c.holding && c.channel == channelRetell {
		c.releaseAfter(max(c.hub.options.TurnWait, time.Millisecond))
	}
}

// intend stores that a tool is about to act.
func (c *conversation) intend(ctx context.Context, call *nodes.ToolCall) error {
	var version int64
	err := c.do(func() error {
		if c.barsTools() {
			return calls.ErrMayHaveRun
		}
		c.acting = append(c.acting, call.ID)
		version = c.save()
		return nil
	})
	if err == nil {
		err = c.journal.Await(ctx, version)
	}
	if errors.Is(err, calls.ErrMoved) {
		<-ctx.Done() // the caller is not to hear of a failure: the other server runs the tool
	}
	return err
}

// saveResult is for a tool's result, which could not be had again after a crash.
func (c *conversation) saveResult() {
	if !c.journal.Durable() || c.unsavedResult {
		return
	}
	c.unsavedResult = true
	time.AfterFunc(resultSaveDelay, func() {
		_ = c.do(func() error { // a call that is gone has been saved
			if c.unsavedResult {
				c.save()
			}
			return nil
		})
	})
}

// goodbyeWait bounds what the word to hang up, though not the goodbye before it, waits for the disk.
const goodbyeWait = 200 * time.Millisecond

// saveGoodbye is for the last reply, after which no request will come to show that it was missed.
func (c *conversation) saveGoodbye() {
	if version := c.save(); version > 0 {
		ctx, cancel := context.WithTimeout(c.ctx, goodbyeWait)
		defer cancel()
		_ = c.journal.Await(ctx, version) // it is still written behind
	}
}
