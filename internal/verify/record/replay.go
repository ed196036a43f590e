package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A Result is a call as it ran again, up to the step in which it diverged, if it did.
type Result struct {
	Inputs []interpreter.Input
	Events []interpreter.Event
	Node   string
	Ended  string
	// Variables are masked as the call masked them, which Session's may not be.
	Variables map[string]string
	Session   *interpreter.Session
	// Divergence is nil if all went as in the call.
	Divergence *Divergence
	// Notes say what the replay could not be sure of.
	Notes []string
}

// A Divergence is the first place where a replay differs from the call.
type Divergence struct {
	// Turn counts the caller's turns before it, and Node is where both last were.
	Turn int    `json:"turn"`
	Node string `json:"node"`
	// Call and Flow say what each does next.
	Call string `json:"call"`
	Flow string `json:"flow"`
	// For one of Retell's logs: the node's name, if that is not its id, and the cause.
	Name string `json:"name,omitempty"`
	Why  string `json:"why,omitempty"`
}

// Place says where the divergence is, in words.
func (d *Divergence) Place() string {
	node := fmt.Sprintf("%q", d.Node)
	if d.Name != "" {
		node += fmt.Sprintf(" named %q", d.Name)
	}
	switch {
	case d.Node == "":
		return "at the start"
	case d.Turn == 0:
		return fmt.Sprintf("at node %s, before the caller's first turn", node)
	default:
		return fmt.Sprintf("at node %s, after the caller's turn %d", node, d.Turn)
	}
}

// String returns the divergence as three lines, and a fourth for its cause.
func (d *Divergence) String() string {
	lines := fmt.Sprintf("the flow parts from the call %s\n  the call %s\n  the flow %s\n", d.Place(), golden.Text(d.Call), golden.Text(d.Flow))
	if d.Why != "" {
		lines += "  because " + golden.Text(d.Why) + "\n"
	}
	return lines
}

// Replay runs the call again with no model, tool or network: on its own flow,
// or on changed if that is not nil. It changes neither, so calls may overlap.
func (r *Record) Replay(changed *flow.Flow) (*Result, error) {
	original, err := r.playOwnFlow()
	switch {
	case err != nil:
		return nil, err
	case changed == nil:
		return original.result(), nil
	}
	replay, err := r.play(changed, original, original.secrets)
	if err != nil {
		return nil, err
	}
	return replay.result(), nil
}

// ReplayRewording is [Record.Replay] in which a sentence that has been reworded is no divergence.
// The result has the call's own words.
func (r *Record) ReplayRewording(changed *flow.Flow) (*Result, error) {
	lenient := *r
	lenient.anyWords = true
	return lenient.Replay(changed)
}

// A player feeds a record's inputs to a session, and holds its events against
// the call's as one stream. A changed flow may so get by without an answer that
// the call needed.
type player struct {
	Result
	record  *Record
	flow    *graph.Graph
	driver  drive.Driver
	secrets standIns
	// verdicts holds, for one step, the outcome in the call of each condition that turns on a placeholder.
	verdicts map[*graph.Edge]bool
	// stepEvents are what the call did in that step.
	stepEvents []interpreter.Event
	// original is the run of the record's own flow, if this one is of another.
	original *player

	call    []interpreter.Event  // all that the call did
	places  []string             // the node that the call was at before each of those, and after the last
	texts   []string             // of Events, as the session gave them
	waiting []interpreter.Effect // as the driver gave them after the last step
	ids     map[int]int          // from a tool call's ID in the call to the one here
	// For each step: the effect that its input answers, and whether it left the model being asked.
	answered []interpreter.Effect
	asking   []bool
}

// playOwnFlow replays the flow that the record holds. Where a tool failed before
// it was sent, the record does not say whether its schema had accepted a secret.
// Most often it had not, so the other reading is tried only if that one diverges.
func (r *Record) playOwnFlow() (*player, error) {
	sent, all := secretArguments(r.Steps)
	first, err := r.play(r.Flow, nil, r.standIns(sent))
	if err != nil || first.Divergence == nil || maps.EqualFunc(sent, all, slices.Equal) {
		return first, err
	}
	second, err := r.play(r.Flow, nil, r.standIns(all))
	if err == nil && second.Divergence != nil && len(second.Inputs) <= len(first.Inputs) {
		return first, nil
	}
	return second, err
}

func (r *Record) play(f *flow.Flow, original *player, secrets standIns) (*player, error) {
	if r.version == 1 {
		f = asInFormat1(f)
	}
	p := &player{record: r, flow: graph.Of(f), original: original, secrets: secrets, verdicts: map[*graph.Edge]bool{}, ids: map[int]int{}}
	p.places = []string{""}
	for _, step := range r.Steps {
		for _, event := range step.Events {
			place := p.places[len(p.call)]
			if event.Kind == interpreter.EventEntered || event.Kind == interpreter.EventRolledBack {
				place = event.Node
			}
			p.call = append(p.call, event)
			p.places = append(p.places, place)
		}
	}
	session, err := interpreter.NewSession(p.admitting(f), r.Options)
	if err != nil {
		return nil, err
	}
	p.Session = session
	p.driver = drive.Driver{Session: session}
	end := 0
	for i, step := range r.Steps {
		start := end
		end += len(step.Events)
		p.step(i, start, end)
		if p.Divergence != nil {
			break
		}
	}
	return p, nil
}

// step gives the session input i, which in the call gave the events from start to end.
func (p *player) step(i, start, end int) {
	in, wanted := p.record.Steps[i].Input, true
	if p.original != nil {
		in, wanted = p.translate(i, start)
	}
	answered := interpreter.Effect{}
	if in.Kind == interpreter.InputModel || in.Kind == interpreter.InputTool {
		answered = drive.Find(p.waiting, in.ID)
	}
	if wanted {
		p.deliver(p.secrets.admitListing(in, answered), end)
	}
	asking := p.question()
	p.answered = append(p.answered, answered)
	p.asking = append(p.asking, asking.Request != nil)
	switch {
	case p.Divergence != nil:
	case len(p.Events) < end:
		p.diverge(len(p.Events), p.state())
	case asking.Request != nil && p.original != nil && i < len(p.original.asking) && !p.original.asking[i]:
		p.diverge(len(p.Events), p.state())
	}
}

func (p *player) deliver(in interpreter.Input, end int) {
	p.takeVerdicts(in, end)
	out, err := p.driver.Step(in)
	if err != nil {
		p.diverge(len(p.Events), fmt.Sprintf("cannot take the next input, %s: %v", in.Kind, err))
		return
	}
	p.Inputs = append(p.Inputs, in)
	p.waiting = p.driver.Waiting()
	for _, event := range out.Events {
		p.take(event)
	}
}

// take adds an event, as the call showed it if it is the same.
func (p *player) take(event interpreter.Event) {
	at := len(p.Events)
	p.texts = append(p.texts, event.Text)
	switch {
	case p.Divergence != nil:
	case at >= len(p.call):
		// A record that stops while the model is asked does not say what came next.
		if p.original == nil || !p.original.asking[len(p.original.asking)-1] {
			p.diverge(at, describe(event))
		}
	case !p.same(at, event):
		p.diverge(at, describe(event))
	default:
		p.ids[p.call[at].ID] = event.ID
		event.Text = p.call[at].Text
		if p.original == nil {
			event.Edge = p.call[at].Edge
		}
	}
	p.Events = append(p.Events, event)
}

// diverge notes that the flow does something else than the call's event at this index.
func (p *player) diverge(at int, instead string) {
	at = min(at, len(p.call))
	divergence := &Divergence{Node: p.places[at], Call: "has nothing more", Flow: instead}
	if at < len(p.call) {
		divergence.Call = describe(p.call[at])
	}
	for _, event := range p.call[:at] {
		if event.Kind == interpreter.EventUser || event.Kind == interpreter.EventKeypad {
			divergence.Turn++
		}
	}
	p.Divergence = cmp.Or(p.Divergence, divergence)
}

// find returns the first effect without an answer that fits, or else a zero one.
func (p *player) find(fits func(interpreter.Effect) bool) interpreter.Effect {
	if index := slices.IndexFunc(p.waiting, fits); index >= 0 {
		return p.waiting[index]
	}
	return interpreter.Effect{}
}

func (p *player) question() interpreter.Effect {
	return p.find(func(effect interpreter.Effect) bool { return effect.Request != nil })
}

var wishes = map[nodes.Purpose]string{
	nodes.PurposeReply: "a reply", nodes.PurposeChoose: "a choice", nodes.PurposeExtract: "values",
	nodes.PurposeArguments: "a tool's arguments", nodes.PurposeAnnounce: "a line", nodes.PurposeRemind: "a reminder",
}

// state says what the session is waiting for.
func (p *player) state() string {
	running := p.find(func(effect interpreter.Effect) bool { return effect.Call != nil }).Call
	switch request := p.question().Request; {
	case p.Session.Ended() != "":
		return "has ended"
	case request != nil:
		return "asks the model for " + wishes[request.Purpose] + ", which the record does not hold"
	case running != nil && running.Describe:
		return "asks the server for the schema of " + running.Name + ", which the record does not hold"
	case running != nil:
		return "waits for the result of " + running.Name
	default:
		return "waits for the caller"
	}
}

func (p *player) result() *Result {
	p.Node = p.Session.Node()
	p.Ended = p.Session.Ended()
	p.Variables = p.Session.Variables()
	for i, event := range slices.Backward(p.Events) {
		// Only the call knew that the caller's words in a value held a secret.
		if event.Kind == interpreter.EventSet && p.Variables[event.Name] == p.texts[i] {
			p.Variables[event.Name] = event.Text
		}
	}
	return &p.Result
}
