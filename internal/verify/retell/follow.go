package retell

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A follower plays a log's caller, model and tools, and holds the nodes that the session enters against the log's.
type follower struct {
	Result
	*path
	log    *Log
	graph  *graph.Graph
	driver drive.Driver
	forks  forks
	watch  watch
	tools  toolState

	// visit is the one that the session has come to, and rest what is left of its items.
	visit int
	rest  []item
	// node is where the session was as of the last event seen.
	node  *graph.Node
	turns int
	stay  stay
	// spare is what the caller said that was no turn, such as words over a filler. It opens the next turn.
	spare *item
	now   time.Time
	// over says that the log has nothing more to compare, and swapped that the rest is another agent's.
	over, swapped bool
	// before is the session before the last input, while the log is at its last node.
	before *checkpoint
}

// A stay is what the session has had of the current visit.
type stay struct {
	// heard: it has had a turn. spoke: the agent has said something.
	heard, spoke bool
	// answered: the agent has spoken since the session's last turn or tool call. unsaid is what the session has yet to say of it.
	answered bool
	unsaid   string
	// playedOut: it has had the silence after a line that must be heard.
	playedOut bool
}

type checkpoint struct {
	session        *interpreter.Session
	inputs, events int
	visit          int
}

func follow(ctx context.Context, l *Log, p *path, f *flow.Flow, picks []int) (*follower, error) {
	w := &follower{path: p, log: l, visit: -1, forks: forks{picks: picks}, tools: newToolState()}
	watched := w.watched(f)
	w.graph = graph.Of(watched)
	session, err := interpreter.NewSession(watched, l.Options())
	if err != nil {
		return nil, err
	}
	w.driver = drive.Driver{Session: session, Answer: w.answer, Observe: w.observe, Clock: func() time.Time { return w.now }}
	w.now = l.call.timeOf(&entry{})
	for in, more := (interpreter.Input{Kind: interpreter.InputStart}), true; more; in, more = w.nextInput() {
		w.mark()
		if err := w.driver.Play(ctx, in); err != nil {
			return nil, err
		}
	}
	return w, w.finish()
}

func (w *follower) stopped() bool { return w.over || w.Divergence != nil || w.Unjudged != "" }

// next returns the visit after the current one, or nil.
func (w *follower) next() *visit {
	if w.visit+1 < len(w.visits) {
		return w.visits[w.visit+1]
	}
	return nil
}

// mark keeps the session as it is, in case the coming input takes it further than the call lasted.
func (w *follower) mark() {
	if w.next() == nil {
		w.before = &checkpoint{w.driver.Session.Clone(), len(w.Inputs), len(w.Events), w.visit}
	}
}

// nextInput returns what the waiting session gets next from the caller, or from a tool in the background.
func (w *follower) nextInput() (_ interpreter.Input, more bool) {
	if w.stopped() || w.driver.Session.Ended() != "" {
		return interpreter.Input{}, false
	}
	if w.agentOpens() {
		return interpreter.Input{Kind: interpreter.InputSilence, Duration: w.graph.BeginAfter}, true
	}
	w.skipToTurn()
	if id, due := w.dueResult(w.endOfTurn()); due {
		return interpreter.Input{Kind: interpreter.InputTool, ID: id, Result: w.deliver(id)}, true
	}
	switch {
	case len(w.rest) > 0:
		w.keepSpare()
	case w.linePlaysOut():
		w.stay.playedOut = true
		return interpreter.Input{Kind: interpreter.InputSilence, Duration: w.node.Speech.ReminderAfter}, true
	case w.spare == nil || w.next() == nil:
		return interpreter.Input{}, false
	}
	// With no turn left, the call went on with words that the log puts before this node.
	said := *w.spare
	w.spare = nil
	w.stay = stay{heard: true, spoke: w.stay.spoke}
	w.watch.tests = nil
	w.tick(said.at)
	if said.keys {
		return interpreter.Input{Kind: interpreter.InputKeypad, Text: w.entryOf(said.words), Complete: true}, true
	}
	return interpreter.Input{Kind: interpreter.InputUser, Text: said.words}, true
}

// linePlaysOut reports whether the call went on from a line that must be heard, with no turn of the caller's.
func (w *follower) linePlaysOut() bool {
	next := w.next()
	return w.node.WaitUntilHeard && !w.stay.playedOut && next != nil && w.edgeLeadsTo(w.node.Next, next.node)
}

// entryOf drops the end keys before an entry. They are left over from the last one, and would end this one unread.
func (w *follower) entryOf(keys string) string {
	return cmp.Or(strings.TrimLeft(keys, w.graph.KeypadAt(w.node).Terminator), keys)
}

// agentOpens reports whether the caller, who was to speak first, kept silent until the agent did.
func (w *follower) agentOpens() bool {
	opening := len(w.Inputs) == 1 && w.graph.UserStarts && w.graph.BeginAfter > 0
	return opening && (len(w.rest) > 0 && w.rest[0].kind != turn || len(w.rest) == 0 && w.next() != nil)
}

func (w *follower) skipToTurn() {
	for len(w.rest) > 0 && (w.rest[0].kind != turn || w.turnIsEarly()) {
		w.pass()
	}
}

// turnIsEarly reports whether the next item is words of the caller that came before the node
// had spoken, and that it then spoke after. They answer nothing, and are often the end of the last turn.
func (w *follower) turnIsEarly() bool {
	opensCall := w.graph.UserStarts && len(w.Inputs) == 1
	return !opensCall && w.node.Talks() && !w.stay.spoke && !w.stay.heard && len(w.rest) > 1 && w.rest[1].kind == speech
}

// pass goes past the next item, which the session has no use for now.
func (w *follower) pass() {
	switch it := w.rest[0]; it.kind {
	case turn:
		w.keepSpare()
		return
	case speech:
		w.stay.spoke, w.stay.answered = true, true
		w.stay.unsaid = joined(w.stay.unsaid, it.words)
	case invocation:
		w.passCall(it.call)
	}
	w.rest = w.rest[1:]
}

func (w *follower) keepSpare() {
	said := w.rest[0]
	w.rest = w.rest[1:]
	if w.spare != nil {
		said = w.spare.followedBy(said)
	}
	w.spare = &said
}

func (w *follower) tick(at time.Time) {
	if at.After(w.now) {
		w.now = at
	}
}

func (w *follower) observe(in interpreter.Input, out interpreter.Output) {
	w.Inputs = append(w.Inputs, in)
	w.Events = append(w.Events, out.Events...)
	for _, event := range out.Events {
		if w.stopped() {
			return
		}
		switch event.Kind {
		case interpreter.EventEntered:
			w.entered(event)
		case interpreter.EventUser, interpreter.EventKeypad:
			w.turns++
		case interpreter.EventAgent:
			w.stay.unsaid = ""
		case interpreter.EventToolCall:
			w.bindCall(event)
		case interpreter.EventToolError:
			w.checkFailure(event)
		default:
		}
	}
	if !w.stopped() {
		w.weigh(nil)
	}
}

func (w *follower) entered(event interpreter.Event) {
	node, next := w.graph.ByID[event.Node], w.next()
	w.weigh(event.Edge)
	switch {
	case w.Unjudged != "" && next == nil && !w.callStayed():
		w.Unjudged = ""
		w.over = true
	case w.Unjudged != "":
	case next != nil && w.is(node, next.node):
		w.advance()
	case next != nil && isPassage(node) && (w.leadsTo(node, next.node) || event.Edge.Kind == graph.EdgeOutward):
	case next != nil && w.exitsTowards(node, next.node):
	case next == nil && (event.Edge.Kind == graph.EdgeOutward || node.Outward != nil):
	case next == nil && !w.callStayed():
		w.over = true
	default:
		w.diverge(event.Edge, "goes to "+describeEdge(node, event.Edge))
	}
	w.watch.leave()
	w.tools.refusal = ""
	w.node = node
}

func (w *follower) advance() {
	if w.stay.heard && w.callStayed() {
		w.note("the flow leaves %s sooner than the call did, for the same node", refOf(w.node))
	}
	for len(w.rest) > 0 {
		w.pass()
	}
	w.visit++
	w.rest = w.visits[w.visit].items
	w.stay = stay{}
}

// callStayed reports whether the call went on at this node after what the session has had of it.
// If not, it may have ended just as it was about to move.
func (w *follower) callStayed() bool {
	asked := w.stay.heard && w.node.Talks()
	if asked && w.stay.answered {
		return true
	}
	spoke := w.stay.spoke
	for _, it := range w.rest {
		switch {
		case it.kind == turn:
			asked = asked || spoke && w.node.Talks()
		case asked && (it.kind == speech || !it.call.undone):
			return true
		case it.kind == speech:
			spoke = true
		}
	}
	return false
}

// finish judges a session that has stopped, and ends it as the call ended.
func (w *follower) finish() error {
	if w.over && w.before != nil && w.before.visit == w.visit {
		w.driver.Session = w.before.session
		w.Inputs = w.Inputs[:w.before.inputs]
		w.Events = w.Events[:w.before.events]
	}
	session, reason := w.driver.Session, string(w.log.call.Reason)
	byAgent := slices.Contains([]string{nodes.EndedByAgent, nodes.EndedByTransfer, nodes.EndedByBridge}, reason)
	switch {
	case w.Divergence != nil || w.Unjudged != "":
	case session.Ended() == nodes.EndedByAgentSwap:
		w.swapped = true
		if w.next() != nil {
			w.note("the rest of the call was with another agent, and is not compared")
		}
	case w.next() != nil && session.Ended() != "":
		w.diverge(nil, "ends ("+session.Ended()+")")
	case w.next() != nil:
		w.diverge(nil, "stays, and waits for the caller")
	case session.Ended() != "" || w.incomplete != "":
	case byAgent && !slices.ContainsFunc(w.node.AllTools(), (*graph.Tool).EndsCall):
		w.Unjudged = fmt.Sprintf("the call ended by %s, which the flow cannot do at %s, where the log stops: the log is cut short, or that node has changed",
			golden.Text(reason), w.visits[w.visit].node)
	case w.log.metMachine(w.graph) && w.graph.ByID[session.Node()].OnVoicemail == nil:
		w.over = true
		if err := w.leaveMessage(); err != nil {
			return err
		}
	case reason != "" || w.log.call.status() == "ended":
		w.over = true
		if _, err := w.driver.Step(interpreter.Input{Kind: interpreter.InputHangUp, Text: reason}); err != nil {
			return err
		}
	}
	w.Session = session
	w.Node = session.Node()
	w.Ended = session.Ended()
	w.Variables = session.Variables()
	return nil
}

func (w *follower) note(format string, args ...any) {
	if note := w.driver.Session.Redact(fmt.Sprintf(format, args...)); !slices.Contains(w.Notes, note) {
		w.Notes = append(w.Notes, note)
	}
}
