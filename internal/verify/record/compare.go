package record

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// same reports whether an event is the call's at this index. IDs and the edge
// that led to a node do not count, since no caller or tool could tell.
func (p *player) same(at int, event interpreter.Event) bool {
	recorded := p.call[at]
	if event.Kind != recorded.Kind || event.Name != recorded.Name || event.Node != p.counterpart(recorded.Node) {
		return false
	}
	spoken := event.Kind == interpreter.EventAgent || event.Kind == interpreter.EventCut
	if event.Text == recorded.Text || spoken && p.record.anyWords {
		return true
	}
	isResult := event.Kind == interpreter.EventToolResult || event.Kind == interpreter.EventToolError
	if isResult && strings.Contains(event.Text, variables.Mask) && strings.Contains(recorded.Text, variables.Mask) {
		return true // it is the input's own text, whose spacing a placeholder may have changed
	}
	// The call masked a secret wherever it stood. A replay does not know one in
	// the caller's words, nor in the text of a flow file.
	filling, fits := fill(recorded.Text, event.Text)
	if p.original == nil {
		_, fitsBack := fill(event.Text, recorded.Text)
		return fits || fitsBack
	}
	if at < len(p.original.texts) && event.Text == p.original.texts[at] {
		return true
	}
	return fits && !slices.ContainsFunc(filling, func(text string) bool { return text != variables.Mask && !p.flowHolds(text) })
}

func (p *player) flowHolds(text string) bool {
	for _, content := range p.flow.Files {
		if bytes.Contains(content, []byte(text)) {
			return true
		}
	}
	return false
}

// fill returns what must stand for each mask in masked to make it text.
func fill(masked, text string) (filling []string, fits bool) {
	pieces := strings.Split(masked, variables.Mask)
	rest, fits := strings.CutPrefix(text, pieces[0])
	for i, piece := range pieces[1:] {
		if !fits || rest == "" {
			return nil, false
		}
		index := strings.Index(rest[1:], piece)
		if i == len(pieces)-2 {
			index = strings.LastIndex(rest[1:], piece)
		}
		if index < 0 {
			return nil, false
		}
		filling, rest = append(filling, rest[:index+1]), rest[index+1+len(piece):]
	}
	return filling, fits && rest == ""
}

// counterpart returns the id that a node of the call has in this flow. An editor
// gives new ids to a copy of a flow, and keeps the names.
func (p *player) counterpart(id string) string {
	recorded := graph.Of(p.record.Flow)
	was := recorded.ByID[id]
	if was == nil || p.flow.ByID[id] != nil {
		return id
	}
	namesakes := func(in, other *graph.Graph) []*graph.Node {
		return slices.DeleteFunc(slices.Clone(in.Nodes), func(node *graph.Node) bool { return node.Name != was.Name || other.ByID[node.ID] != nil })
	}
	if before, after := namesakes(recorded, p.flow), namesakes(p.flow, recorded); len(before) == len(after) {
		return after[slices.Index(before, was)].ID
	}
	return id
}

// translate fits input i to the changed flow, whose requests have other IDs and
// whose functions may have other names. It reports false for an answer that
// nothing here waits for.
func (p *player) translate(i, start int) (in interpreter.Input, wanted bool) {
	in = p.record.Steps[i].Input
	var was interpreter.Effect
	if i < len(p.original.answered) {
		was = p.original.answered[i]
	}
	switch {
	case was.Call != nil && was.Call.ReadsOnly():
		in.ID = p.find(func(e interpreter.Effect) bool {
			return e.Call != nil && e.Call.ReadsOnly() && e.Call.Name == was.Call.Name
		}).ID
		return in, in.ID != 0
	case in.Kind == interpreter.InputTool:
		in.ID = p.ids[in.ID]
		return in, drive.Find(p.waiting, in.ID).Call != nil
	case in.Kind != interpreter.InputModel:
		return p.renumber(in), true
	}
	asked := p.question()
	if asked.Request == nil || len(p.Events) > start {
		return in, false
	}
	in.ID = asked.ID
	if was.Request == nil {
		return in, true // the record's own flow did not get this far
	}
	in.Reply, wanted = p.translateReply(in.Reply, was.Request, asked.Request)
	return in, wanted
}

func (p *player) translateReply(reply nodes.ModelReply, was, now *nodes.ModelRequest) (_ nodes.ModelReply, fits bool) {
	decides := func(purpose nodes.Purpose) bool {
		return purpose == nodes.PurposeReply || purpose == nodes.PurposeChoose
	}
	if was.Purpose != now.Purpose && (!decides(was.Purpose) || !decides(now.Purpose)) {
		return reply, false
	}
	if was.Purpose == nodes.PurposeReply && now.Purpose == nodes.PurposeChoose && len(reply.Calls) == 0 {
		return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: "none"}}}, true // the model stayed
	}
	reply.Calls = slices.Clone(reply.Calls)
	for i, call := range reply.Calls {
		index := slices.IndexFunc(was.Functions, func(function nodes.Function) bool { return function.Name == call.Name })
		if index < 0 {
			continue // it was not on offer then, either
		}
		chosen := was.Functions[index]
		reply.Calls[i].Name = p.equivalent(chosen, now.Functions)
		if reply.Calls[i].Name != "" {
			continue
		}
		if chosen.Tool != "" {
			p.diverge(len(p.Events), "does not offer the tool "+chosen.Tool+", which the model called")
		} else if chosen.Kind != nodes.FunctionNone {
			p.diverge(len(p.Events), fmt.Sprintf("does not offer the way to %q, which the model chose", chosen.To))
		}
		return reply, false
	}
	return reply, true
}

// equivalent returns the name of the function that the model would have called
// in place of chosen: the one with the same condition, or else the same end or id.
func (p *player) equivalent(chosen nodes.Function, offered []nodes.Function) string {
	best, bestScore := "", 0
	for _, function := range offered {
		score := 0
		for _, alike := range [...]bool{
			chosen.Tool != "" && function.Tool == chosen.Tool || chosen.Kind == nodes.FunctionNone && function.Kind == chosen.Kind,
			chosen.To != "" && function.To != "" && function.Description == chosen.Description,
			chosen.To != "" && function.To == p.counterpart(chosen.To),
			chosen.Edge != "" && function.Edge == chosen.Edge,
			chosen.Kind == nodes.FunctionBack && function.Kind == chosen.Kind,
		} {
			score *= 2
			if alike {
				score++
			}
		}
		if score > bestScore {
			best, bestScore = function.Name, score
		}
	}
	return best
}

// describe says what an event is, after "the call" or "the flow".
func describe(event interpreter.Event) string {
	switch event.Kind {
	case interpreter.EventEntered:
		if event.Edge.Condition != "" {
			return fmt.Sprintf("goes to %q (%s)", event.Node, strings.Join(strings.Fields(event.Edge.Condition), " "))
		}
		return fmt.Sprintf("goes to %q (%s)", event.Node, event.Edge.Kind)
	case interpreter.EventAgent:
		return fmt.Sprintf("says %q", event.Text)
	case interpreter.EventUser, interpreter.EventKeypad:
		return fmt.Sprintf("takes the caller's turn %q", event.Text)
	case interpreter.EventAmended:
		return fmt.Sprintf("extends the caller's turn to %q", event.Text)
	case interpreter.EventToolCall:
		return fmt.Sprintf("calls %s with %s", event.Name, event.Text)
	case interpreter.EventToolResult, interpreter.EventToolError:
		return fmt.Sprintf("gets from %s %q", event.Name, event.Text)
	case interpreter.EventSet:
		return fmt.Sprintf("sets %s to %q", event.Name, event.Text)
	case interpreter.EventUnset:
		return "unsets " + event.Name
	case interpreter.EventRolledBack:
		return fmt.Sprintf("rolls back to %q", event.Node)
	case interpreter.EventEnded:
		return "ends (" + event.Text + ")"
	default:
		return fmt.Sprintf("reports %s %q", event.Kind, event.Text)
	}
}
