package interpreter

import (
	"cmp"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
)

const (
	roleUser       = "user"
	roleKeypad     = "keypad"
	roleAgent      = "agent"
	roleInvocation = "tool_call_invocation"
	roleResult     = "tool_call_result"
	roleTransition = "node_transition"
)

// An Entry is one item of a transcript, in Retell's shape.
type Entry struct {
	// Role is agent, user, tool_call_invocation, tool_call_result or node_transition.
	Role       string `json:"role"`
	Content    string `json:"content,omitempty"`
	ToolCallID string `json:"tool_call_id,omitempty"`
	Name       string `json:"name,omitempty"`
	// Arguments is JSON text.
	Arguments      string `json:"arguments,omitempty"`
	Successful     *bool  `json:"successful,omitempty"`
	FormerNodeID   string `json:"former_node_id,omitempty"`
	FormerNodeName string `json:"former_node_name,omitempty"`
	NewNodeID      string `json:"new_node_id,omitempty"`
	NewNodeName    string `json:"new_node_name,omitempty"`
	TransitionType string `json:"transition_type,omitempty"`

	// Event is the index of the event that the entry began with.
	Event int `json:"-"`

	id int
}

// Transcript returns what really happened in a call, from its events: lines are
// cut to what was heard, amended turns are whole, and what was rolled back is gone.
func Transcript(f *flow.Flow, events []Event) []Entry {
	entries := []Entry{}
	indexOf := func(id int) int {
		for i, entry := range slices.Backward(entries) {
			if entry.id == id {
				return i
			}
		}
		return -1
	}
	for index, event := range events {
		entry := Entry{id: event.ID, Content: event.Text}
		switch event.Kind {
		case EventEntered:
			entry = transition(graph.Of(f), event)
		case EventUser, EventKeypad:
			entry.Role = roleUser
		case EventAgent:
			entry.Role = roleAgent
		case EventToolCall:
			entry = Entry{id: event.ID, Role: roleInvocation, ToolCallID: callID(event.ID), Name: event.Name, Arguments: event.Text}
		case EventToolResult, EventToolError:
			entry.Role = roleResult
			entry.ToolCallID = callID(event.ID)
			entry.Successful = new(event.Kind == EventToolResult)
		case EventAmended, EventCut:
			if i := indexOf(event.ID); i >= 0 && event.Text == "" && event.Kind == EventCut {
				entries = slices.Delete(entries, i, i+1)
			} else if i >= 0 {
				entries[i].Content = event.Text
			}
		case EventRolledBack: // which never reaches past the caller's words
			turnStart := len(entries)
			for turnStart > 0 && entries[turnStart-1].Role != roleUser {
				turnStart--
			}
			kept := slices.DeleteFunc(entries[turnStart:], func(e Entry) bool { return e.id >= event.ID })
			entries = entries[:turnStart+len(kept)]
		default:
		}
		if entry.Role != "" {
			entry.Event = index
			entries = append(entries, entry)
		}
	}
	return entries
}

func transition(g *graph.Graph, event Event) Entry {
	name := func(id string) string {
		if node := g.ByID[id]; node != nil {
			return node.Name
		}
		return id
	}
	edge := cmp.Or(event.Edge, &Edge{To: event.Node})
	entry := Entry{
		id: event.ID, Role: roleTransition, TransitionType: "normal",
		FormerNodeID: edge.From, FormerNodeName: name(edge.From), NewNodeID: edge.To, NewNodeName: name(edge.To),
	}
	switch edge.Kind {
	case graph.EdgeGlobal:
		entry.TransitionType = "global"
	case graph.EdgeBack:
		entry.TransitionType = "global_go_back"
	}
	return entry
}
