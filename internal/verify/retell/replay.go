package retell

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/record"
)

// maxReadings bounds how often one log is followed, where it can be read in several ways.
const maxReadings = 32

// A Result is a log as a flow follows it. Its Session is nil if there was nothing to follow.
type Result struct {
	record.Result
	// Unjudged says why the log shows neither that the flow takes the call's path,
	// nor that it does not. There is then no Divergence.
	Unjudged string
}

// Replay follows the log through a flow, with no model, tool or network.
func (l *Log) Replay(ctx context.Context, f *flow.Flow) (*Result, error) {
	p, unusable := l.pathOn(graph.Of(f))
	if unusable != "" {
		return &Result{Unjudged: unusable}, nil
	}
	var best *follower
	var picks []int
	for range maxReadings {
		attempt, err := follow(ctx, l, p, f, picks)
		if err != nil {
			return nil, err
		}
		if best == nil || attempt.Divergence == nil || attempt.visit > best.visit {
			best = attempt
		}
		picks = attempt.forks.another()
		if attempt.Divergence == nil || picks == nil {
			break
		}
	}
	result := &best.Result
	result.Notes = append(l.caveats(graph.Of(f)), result.Notes...)
	switch {
	case result.Divergence != nil && l.seemsForeign(p, graph.Of(f)):
		result.Divergence = nil
		result.Unjudged = l.foreign(p)
	case result.Divergence == nil && !best.swapped:
		result.Unjudged = cmp.Or(result.Unjudged, p.incomplete)
	}
	return result, nil
}

// A path is the part of a log that can be compared with one flow.
type path struct {
	directory
	visits []*visit
	// incomplete says why the call may have gone on after the last visit.
	incomplete string
	// message is what the agent left on a machine.
	message string
}

// pathOn returns the log's path, or else why it has none that this flow could be held against.
func (l *Log) pathOn(g *graph.Graph) (_ *path, unusable string) {
	if len(l.call.entries()) == 0 {
		return nil, l.whyEmpty()
	}
	visits := visitsOf(&l.call, g)
	if len(visits) == 0 {
		return nil, "the log has no node transitions, so it shows no path; those of a single prompt and of a custom LLM have none"
	}
	p := &path{directory: newDirectory(g, visits), visits: visits}
	start, first := g.ByID[g.Start.To], visits[0].node
	// Unrelated agents share names such as "Welcome Node".
	switch copied := p.byName > 1 && !p.mostlyForeign(); {
	case p.byID == 0 && !copied:
		return nil, l.foreign(p)
	case !p.has(first) && slices.ContainsFunc(visits[1:], func(v *visit) bool { return v.from.id == beginNode && p.leadsTo(start, v.node) }):
		return nil, "the call starts with another agent, and the log does not say which variables that one handed over"
	case visits[0].from == (ref{}) && visits[0].index == 0 && len(visits) > 1 && visits[1].from == first && !p.leadsTo(start, first):
		return nil, fmt.Sprintf("the log lacks the start of the call: its first transition comes from %s", first)
	}
	p.incomplete = cmp.Or(p.cutAtGap(), l.whyUnfinished(visits[len(visits)-1]))
	if p.incomplete == "" && l.metMachine(g) {
		p.message = p.visits[len(p.visits)-1].cutMessage(g.Voicemail)
	}
	return p, ""
}

func (l *Log) underWay() bool {
	return l.Interim || l.call.status() == "registered" || l.call.status() == "ongoing"
}

func (l *Log) whyEmpty() string {
	switch c := &l.call; {
	case c.status() == "not_connected":
		return fmt.Sprintf("the call was never connected (%s)", golden.Text(string(cmp.Or(c.Reason, "not_connected"))))
	case c.Storage == "basic_attributes_only":
		return "the log has no transcript: the agent stores basic attributes only"
	case l.underWay():
		return "the log has no transcript: the call had not ended"
	default:
		return "the log has no transcript_with_tool_calls; get-call gives it, and v3/list-calls does not"
	}
}

// cutAtGap drops all from the first transition that does not start where the one before it led.
func (p *path) cutAtGap() (why string) {
	for i, v := range p.visits[1:] {
		at := p.visits[i]
		follows := v.from.id == at.node.id && (v.from.id != "" || v.from.name == at.node.name)
		if follows || v.from == (ref{}) || v.from.id == beginNode || p.inComponent(at.node) || p.inComponent(v.node) {
			continue
		}
		// What was said and done after the last turn that is surely this node's may be another's.
		at.items = nil
		p.visits = p.visits[:i+1]
		return fmt.Sprintf("the log has a gap: the call is at %s, and the next transition comes from %s", at.node, v.from)
	}
	return ""
}

func (l *Log) whyUnfinished(last *visit) string {
	c := &l.call
	switch final := c.Collected["current_node"]; {
	case c.status() == "error":
		return fmt.Sprintf("the call was cut short by an error (%s)", golden.Text(string(cmp.Or(c.Reason, "no reason given"))))
	case l.underWay():
		return "the log is cut short: the call had not ended"
	case final != "" && last.node.name != "" && final != last.node.name && final != last.node.id && !c.scrubbed():
		return fmt.Sprintf("the log is cut short: it stops at %s, and the call ended at %q", last.node, final)
	default:
		return ""
	}
}

func (p *path) mostlyForeign() bool { return 2*(p.byID+p.byName) <= len(p.nodes) }

// seemsForeign tells a call with another agent from one on an earlier version of this flow.
func (l *Log) seemsForeign(p *path, g *graph.Graph) bool {
	if l.call.AgentID != "" && string(l.call.AgentID) == g.Agent.Get("agent_id").String() {
		return false
	}
	sharesLittle := 4*(p.byID+p.byName) <= len(p.nodes)
	return sharesLittle || p.mostlyForeign() && (!p.has(p.visits[0].node) || l.otherAgent(g))
}

func (l *Log) otherAgent(g *graph.Graph) bool {
	own := g.Agent.Get("agent_id").String()
	return own != "" && l.call.AgentID != "" && own != string(l.call.AgentID)
}

func (l *Log) foreign(p *path) string {
	agent := "another agent's"
	if l.call.AgentID != "" {
		agent += " (" + golden.Text(string(l.call.AgentID)) + ")"
	}
	return fmt.Sprintf("the call seems to be %s: the flow has the id of %d of its %d nodes", agent, p.byID, len(p.nodes))
}

func (l *Log) caveats(g *graph.Graph) (notes []string) {
	if l.otherAgent(g) {
		notes = append(notes, fmt.Sprintf("the call was with %s, and the flow is that of %s", golden.Text(string(l.call.AgentID)), golden.Text(g.Agent.Get("agent_id").String())))
	}
	if l.call.scrubbed() {
		notes = append(notes, "the log is scrubbed, so it is judged only as far as no condition reads a placeholder")
	}
	return notes
}

// forks are the places where a log does not say which of several ways led to its next node.
type forks struct {
	// picks holds the way taken at each, and counts how many there were.
	picks, counts []int
}

func (f *forks) pick(count int) int {
	if count < 2 {
		return 0
	}
	f.counts = append(f.counts, count)
	if len(f.picks) < len(f.counts) {
		f.picks = append(f.picks, 0)
	}
	return f.picks[len(f.counts)-1]
}

// another returns the picks of the next reading, or nil if all have been tried.
func (f *forks) another() []int {
	for i, count := range slices.Backward(f.counts) {
		if f.picks[i]+1 < count {
			return append(slices.Clone(f.picks[:i]), f.picks[i]+1)
		}
	}
	return nil
}
